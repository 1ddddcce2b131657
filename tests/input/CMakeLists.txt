foreach(name limits programs stored variants)
  add_cmocka_test(input-${name} ${name}.c samples.c)
  target_link_libraries(test-input-${name} PRIVATE trace-events)
endforeach()
