# Installs the shim under the file, package and target names of AMD's rocprofiler-register.

include(CMakePackageConfigHelpers)

set(package rocprofiler-register)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/${package})
set(doc_dir ${CMAKE_INSTALL_DATADIR}/doc/${package})
set(templates ${PROJECT_SOURCE_DIR}/share)
set(generated ${CMAKE_CURRENT_BINARY_DIR})

install(TARGETS ${package} ${package}-headers EXPORT ${package}-library-targets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT shim)
install(EXPORT ${package}-library-targets NAMESPACE ${package}:: DESTINATION ${package_dir}
  COMPONENT shim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/${package} ${PROJECT_BINARY_DIR}/include/${package}
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT shim FILES_MATCHING PATTERN "*.h")
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc_dir} COMPONENT shim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${doc_dir} COMPONENT shim
  PATTERN "*.md" EXCLUDE)

# Links into the source tree would lead nowhere once the manual is installed.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
  file(READ ${PROJECT_SOURCE_DIR}/${page} text)
  string(REGEX REPLACE "\\[[^]]*\\]\\(\\.\\./([^)]*)\\)" "`\\1` in the source" text "${text}")
  file(WRITE ${generated}/${page} "${text}")
  install(FILES ${generated}/${page} DESTINATION ${doc_dir} COMPONENT shim)
endforeach()

configure_package_config_file(${templates}/${package}-config.cmake.in
  ${generated}/${package}-config.cmake INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
# AMD asks for the same minor version. We also serve whoever asks for an older one.
write_basic_package_version_file(${generated}/${package}-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/${package}-config.cmake ${generated}/${package}-config-version.cmake
  DESTINATION ${package_dir} COMPONENT shim)

# These find everything relative to themselves, so that the prefix can be moved.
file(RELATIVE_PATH pkgconfig_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH data_to_prefix ${CMAKE_INSTALL_FULL_DATADIR} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_bin ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_BINDIR})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})

function(install_template name folder)
  configure_file(${templates}/${name}.in ${generated}/${name} @ONLY)
  install(FILES ${generated}/${name} DESTINATION ${folder} COMPONENT shim ${ARGN})
endfunction()

install_template(${package}.pc ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install_template(${package}.7 ${CMAKE_INSTALL_MANDIR}/man7)
install_template(setup-env.sh ${CMAKE_INSTALL_DATADIR}/${package})
install_template(modulefile ${CMAKE_INSTALL_DATADIR}/modulefiles/${package} RENAME ${PROJECT_VERSION})
