add_executable(rocreg
  main.c command.c capture.c launch.c launch-run.c output-name.c parts.c target.c tools.c
  doctor.c
  attached.c option-values.c
  run.c
  attach.c
  trace.c
  sample.c
  causal.c causal-plan.c causal-record.c causal-report.c
  report.c
)
add_subdirectory(doctor)
target_link_libraries(rocreg PRIVATE rocreg-doctor)
target_link_libraries(rocreg PRIVATE rocreg-attach rocreg-causal rocreg-elf rocreg-report)
add_dependencies(rocreg rocreg-agent)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(parts.c PROPERTIES COMPILE_DEFINITIONS BIN_TO_LIB="${bin_to_lib}")
install(TARGETS rocreg RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT rocreg)

add_executable(rocprof-attach rocprof-attach.c attached.c command.c option-values.c)
target_link_libraries(rocprof-attach PRIVATE rocreg-attach rocreg-report)
install(TARGETS rocprof-attach RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT rocattach)
