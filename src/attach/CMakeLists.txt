add_library(rocreg-attach STATIC
  assess.c attachment.c borrow.c connect.c group.c request.c safe-point.c signal-frames.c)
target_compile_options(rocreg-attach PRIVATE -fvisibility=hidden)
target_link_libraries(rocreg-attach PUBLIC rocreg-proc rocreg-unwind)

# Numbered as AMD's is: by an SDK that has this API, which the soname and users test for.
set(rocattach_major 1)
set(rocattach_minor 2)
set(rocattach_version ${rocattach_major}.${rocattach_minor}.0)
set(package rocprofiler-sdk-rocattach)
configure_file(${PROJECT_SOURCE_DIR}/include/${package}/version.h.in
               ${PROJECT_BINARY_DIR}/include/${package}/version.h @ONLY)

add_library(${package} SHARED rocattach.c rocattach-info.c)
add_library(${package}::${package} ALIAS ${package})
set_target_properties(${package} PROPERTIES VERSION ${rocattach_version}
  SOVERSION ${rocattach_major} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/rocattach.map)
target_include_directories(${package} INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(${package} PRIVATE rocreg-attach)
target_link_options(${package} PRIVATE LINKER:--as-needed LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/rocattach.map)

# A component of its own, since AMD's SDK ships files of the same names.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/${package})
install(TARGETS ${package} EXPORT ${package}-config
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT rocattach
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ${package}-config NAMESPACE ${package}:: DESTINATION ${package_dir}
  COMPONENT rocattach)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/${package} ${PROJECT_BINARY_DIR}/include/${package}
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT rocattach FILES_MATCHING PATTERN "*.h")
write_basic_package_version_file(${package}-config-version.cmake
  VERSION ${rocattach_version} COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}-config-version.cmake
  DESTINATION ${package_dir} COMPONENT rocattach)
