pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

include(fixtures.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_compile_definitions(CMOCKA_DISABLE_DEPRECATION_WARNINGS)
add_library(test-support STATIC support/agent.c support/browser.c support/support.c)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test-support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test-support PUBLIC
  rocreg-base rocprofiler-register-headers PkgConfig::CMOCKA PkgConfig::GLIB)

add_fixture_program(deny support/deny.c)

# add_cmocka_test(NAME SOURCES...) builds test-NAME and runs it as the test NAME.
function(add_cmocka_test name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE test-support)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

add_subdirectory(base)
add_subdirectory(shim)
add_subdirectory(attach)
add_subdirectory(elf)
add_subdirectory(doctor)
add_subdirectory(trace)
add_subdirectory(causal)
add_subdirectory(input)
add_subdirectory(fuzz)
add_subdirectory(packages)
add_subdirectory(sample)
add_subdirectory(bench)
