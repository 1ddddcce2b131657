add_library(rocprofiler-register SHARED
  apis.c builtin-host.c delivery.c discovery.c errors.c exports.c hooks.c hosts.c libraries.c
  pins.c registration.c registry.c sdk.c subscribers.c tool-loader.c turn.c twin.c)
add_library(rocprofiler-register::rocprofiler-register ALIAS rocprofiler-register)
set_target_properties(rocprofiler-register PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(rocprofiler-register PRIVATE -ffunction-sections)
target_link_libraries(rocprofiler-register PUBLIC rocprofiler-register-headers PRIVATE rocreg-base)
target_link_options(rocprofiler-register PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-z,nodelete LINKER:--build-id LINKER:--gc-sections LINKER:--as-needed
  # Start-up time: two mappings instead of four, and a look-up only for the imports that are used.
  LINKER:-z,noseparate-code LINKER:-z,lazy)

include(${PROJECT_SOURCE_DIR}/cmake/install-shim.cmake)
