# Installs the shim under the file, package and target names of AMD's rocprofiler-register.

include(CMakePackageConfigHelpers)

set(package rocprofiler-register)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/${package})
set(generated ${CMAKE_CURRENT_BINARY_DIR})

install(TARGETS ${package} ${package}-headers EXPORT ${package}-library-targets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT shim)
install(EXPORT ${package}-library-targets NAMESPACE ${package}:: DESTINATION ${package_dir}
  COMPONENT shim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/${package} ${PROJECT_BINARY_DIR}/include/${package}
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT shim FILES_MATCHING PATTERN "*.h")
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT shim)

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/${package}-config.cmake.in
  ${generated}/${package}-config.cmake INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
# AMD asks for the same minor version. We also serve whoever asks for an older one.
write_basic_package_version_file(${generated}/${package}-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/${package}-config.cmake ${generated}/${package}-config-version.cmake
  DESTINATION ${package_dir} COMPONENT shim)

# Relative to the file itself, so that the prefix can be moved.
file(RELATIVE_PATH pkgconfig_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/${package}.pc.in ${generated}/${package}.pc @ONLY)
install(FILES ${generated}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
  COMPONENT shim)
