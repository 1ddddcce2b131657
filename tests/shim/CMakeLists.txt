add_subdirectory(fixtures)

foreach(topic registry discovery sdk builtin-host threads guest)
  add_cmocka_test(shim-${topic} ${topic}.c scene.c)
endforeach()
add_cmocka_test(shim-package package.c)
