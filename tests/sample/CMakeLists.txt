enable_language(CXX)

# Whatever the build type, the tests know these programs' frames.
add_link_options(-Wl,--build-id)
add_compile_options(-O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls)

foreach(name stacks threads habits)
  add_fixture_program(sample-${name} fixtures/${name}.c)
endforeach()
add_fixture_program(sample-names fixtures/names.cpp)
add_fixture_program(sample-stacks-framed fixtures/stacks.c)
target_compile_options(sample-stacks-framed PRIVATE -fno-omit-frame-pointer)
# Lazy binding would not fit on its full stacks.
target_link_options(sample-habits PRIVATE -Wl,-z,now)
target_link_libraries(sample-habits PRIVATE rt)
foreach(fruit apple melon)
  add_fixture_library(sample-${fruit} fixtures/plugin.c)
  target_compile_definitions(sample-${fruit} PRIVATE FRUIT=${fruit})
endforeach()

add_library(sample-support STATIC stacks.c)
target_link_libraries(sample-support PUBLIC test-support rocreg-report)

foreach(name files guest names page sessions stacks threads unwind)
  add_cmocka_test(sample-${name} test-${name}.c)
  target_link_libraries(test-sample-${name} PRIVATE sample-support)
endforeach()

# ThreadSanitizer cannot follow the sampler's signal, so most samples are dropped under it.
if(ROCREG_SANITIZE STREQUAL "thread")
  set_tests_properties(sample-guest sample-names sample-sessions sample-stacks sample-threads
    PROPERTIES DISABLED ON)
endif()
