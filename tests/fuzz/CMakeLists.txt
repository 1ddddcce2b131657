option(ROCREG_LIBFUZZER "Link the fuzz targets with libFuzzer, as tests/fuzz/run does" OFF)

# Small, so that most mutations hit something that is read.
add_fixture_library(fuzz-specimen specimen.c)
target_compile_options(fuzz-specimen PRIVATE -g -O2 -fno-sanitize=all)
target_link_options(fuzz-specimen PRIVATE -fno-sanitize=all -nostartfiles -Wl,-z,noseparate-code,-z,norelro)

add_library(fuzz-support STATIC fuzz.c profiles.c traces.c)
target_link_libraries(fuzz-support PUBLIC test-support rocreg-causal)
target_compile_definitions(fuzz-support INTERFACE SPECIMEN="$<TARGET_FILE:fuzz-specimen>")
add_dependencies(fuzz-support fuzz-specimen)

add_library(fuzz-libfuzzer OBJECT libfuzzer.c)
add_library(fuzz-mutator OBJECT mutator.c)
target_link_libraries(fuzz-libfuzzer PUBLIC fuzz-support INTERFACE -fsanitize=fuzzer)
target_link_libraries(fuzz-mutator PUBLIC fuzz-support)

add_custom_target(fuzz-targets)
foreach(name attach-request causal debuginfo elf flame folded json maps options proc records settings trace unwind)
  if(ROCREG_LIBFUZZER)
    add_executable(test-fuzz-${name} targets/${name}.c)
    target_link_libraries(test-fuzz-${name} PRIVATE fuzz-libfuzzer)
  else()
    add_cmocka_test(fuzz-${name} targets/${name}.c)
    target_link_libraries(test-fuzz-${name} PRIVATE fuzz-mutator)
  endif()
  add_dependencies(fuzz-targets test-fuzz-${name})
endforeach()

target_sources(test-fuzz-options PRIVATE ../../src/cli/option-values.c ../../src/cli/output-name.c)
target_link_options(test-fuzz-records PRIVATE -Wl,--wrap=debuginfo_open)
