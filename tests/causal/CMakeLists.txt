enable_language(CXX)
find_package(OpenMP COMPONENTS C)
find_path(COZ_INCLUDE_DIR coz.h)

add_fixture_library(causal-stand-in fixtures/stand-in.c)

# They need lines and inlining whatever the build type.
function(add_causal_fixture name source)
  add_fixture_program(causal-${name} fixtures/${source})
  target_link_libraries(causal-${name} PRIVATE causal-stand-in)
  target_compile_options(causal-${name} PRIVATE -O2 -g)
  target_compile_definitions(causal-${name} PRIVATE ${ARGN})
endfunction()

add_causal_fixture(accounting accounting.c)
add_causal_fixture(exact exact.c)
add_causal_fixture(excess excess.c)
add_causal_fixture(guest guest.cpp)
add_causal_fixture(workload workload.c)
add_causal_fixture(unmarked workload.c WITHOUT_PROGRESS)
set_target_properties(causal-guest PROPERTIES CXX_STANDARD 17)
add_fixture_program(causal-sample ${PROJECT_SOURCE_DIR}/samples/causal/batches.c)
if(OpenMP_C_FOUND)
  target_link_libraries(causal-workload PRIVATE OpenMP::OpenMP_C)
endif()
if(COZ_INCLUDE_DIR)
  add_causal_fixture(coz workload.c WITH_COZ_H)
  target_include_directories(causal-coz SYSTEM PRIVATE ${COZ_INCLUDE_DIR})
endif()

add_library(causal-result STATIC result.c)
target_link_libraries(causal-result PUBLIC test-support rocreg-causal)

set(names analysis files page scope)
# Samples interrupt ThreadSanitizer's own runtime, which an instrumented handler then re-enters.
if(NOT ROCREG_SANITIZE STREQUAL "thread")
  list(APPEND names command delays explain points)
endif()

foreach(name ${names})
  add_cmocka_test(causal-${name} test-${name}.c)
  target_link_libraries(test-causal-${name} PRIVATE causal-result)
endforeach()
