add_executable(rocreg
  main.c command.c capture.c launch.c launch-run.c output-name.c parts.c tools.c
  doctor.c
  run.c
  trace.c
  sample.c
  report.c
)
target_link_libraries(rocreg PRIVATE rocreg-elf rocreg-report)
add_subdirectory(doctor)
target_link_libraries(rocreg PRIVATE rocreg-doctor)
add_dependencies(rocreg rocreg-agent)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(parts.c PROPERTIES COMPILE_DEFINITIONS BIN_TO_LIB="${bin_to_lib}")
install(TARGETS rocreg RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT rocreg)
