# add_benchmark(NAME SOURCES...) builds build/tests/bench-NAME. Benchmarks are never tests.
function(add_benchmark name)
  add_executable(bench-${name} ${ARGN})
  target_link_libraries(bench-${name} PRIVATE test-support)
endfunction()

add_benchmark(startup startup.c)
add_fixture_program(bench-startup-probe startup-probe.c)
add_fixture_library(bench-startup-stub startup-stub.c)
add_fixture_library(bench-startup-sdk startup-stub.c)
set_target_properties(bench-startup-stub PROPERTIES NO_SONAME ON)
target_compile_definitions(bench-startup-sdk PRIVATE AS_SDK)

add_benchmark(attach attach.c)
add_fixture_program(bench-attach-target attach-target.c)
add_fixture_library(bench-attach-tool attach-tool.c)
target_link_libraries(bench-attach PRIVATE rocprofiler-sdk-rocattach)
target_link_libraries(bench-attach-target PRIVATE rocprofiler-register)
target_link_libraries(bench-attach-tool PRIVATE rocprofiler-register)

add_benchmark(trace trace.c)
target_link_libraries(bench-trace PRIVATE rocreg-report)
add_fixture_program(bench-trace-probe trace-probe.c)
target_link_libraries(bench-trace-probe PRIVATE trace-tables trace-plain)

add_benchmark(causal causal.c)
target_link_libraries(bench-causal PRIVATE causal-result)
add_dependencies(bench-causal rocreg causal-stand-in)

add_benchmark(sample sample.c)
target_link_libraries(bench-sample PRIVATE sample-support)
add_fixture_program(bench-sample-probe sample-probe.c)

add_benchmark(scale scale.c)
add_fixture_program(bench-scale-program scale-program.c)
target_link_libraries(bench-scale-program PRIVATE rocprofiler-register)
