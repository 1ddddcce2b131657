# Man pages and completion for the commands.

# add_man_page(PROGRAM COMPONENT [SUBCOMMAND])
function(add_man_page program component)
  string(JOIN - name ${program} ${ARGN})
  set(page ${PROJECT_BINARY_DIR}/man/${name}.1)
  set(script ${PROJECT_SOURCE_DIR}/cmake/help-to-man.cmake)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DSUBCOMMAND=${ARGN}
            -DVERSION=${PROJECT_VERSION} -DPAGE=${page} -P ${script})
  set(man_pages ${man_pages} ${page} PARENT_SCOPE)
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  add_man_page(rocprof-attach rocattach)
  add_man_page(rocreg rocreg)
  foreach(subcommand run doctor attach trace sample causal report)
    add_man_page(rocreg rocreg ${subcommand})
  endforeach()
  add_custom_target(rocreg-man-pages ALL DEPENDS ${man_pages})
endif()

install(FILES ${PROJECT_SOURCE_DIR}/share/completion.bash RENAME rocreg
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT rocreg)
