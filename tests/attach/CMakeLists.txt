add_subdirectory(fixtures)

foreach(topic endurance tools reach refusals commands)
  add_cmocka_test(attach-${topic} ${topic}.c target.c)
  target_link_libraries(test-attach-${topic} PRIVATE rocprofiler-sdk-rocattach rocreg-attach)
endforeach()
