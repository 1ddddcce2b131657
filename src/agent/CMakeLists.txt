# libc alone: this code runs inside other people's programs.
enable_language(ASM)

add_library(rocreg-agent-core OBJECT
  entry.c session.c thread.c lane.c stream-file.c record.c
  imports.c bindings.c dynamic.c patch.c
  calls.c call-fast.c call-slow.c trampoline.S frames.c sites.c markers.c pause.c
  runtime-tables.c runtime-exports.c slot-names.c
  tasks.c sampler.c cpu-alarm.c hidden-signal.c signal-stack.c stack-ring.c sample-mode.c
  causal/mode.c causal/names.c causal/delays.c causal/savings.c causal/hits.c causal/points.c
  causal/runtime-calls.c causal/waits.c causal/openmp.c
)
target_compile_options(rocreg-agent-core PRIVATE -fvisibility=hidden)
target_link_libraries(rocreg-agent-core PUBLIC rocreg-base rocreg-unwind rocprofiler-register)
set_source_files_properties(call-fast.c PROPERTIES
  COMPILE_OPTIONS "-O2;-mgeneral-regs-only;-fno-sanitize=all;-fno-stack-protector")

add_library(rocreg-agent SHARED)
target_link_libraries(rocreg-agent PRIVATE rocreg-agent-core)
# Bound at once, so that its own calls never come back through its wrappers.
target_link_options(rocreg-agent PRIVATE -Wl,-z,now,-z,nodelete,--gc-sections,-Bsymbolic)
set_target_properties(rocreg-agent PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS rocreg-agent LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT rocreg)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/rocreg DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
  COMPONENT rocreg)
