add_library(rocprofiler-register SHARED
  apis.c builtin-host.c delivery.c discovery.c errors.c exports.c hooks.c hosts.c libraries.c
  pins.c registration.c registry.c sdk.c startup.c subscribers.c tool-loader.c turn.c twin.c
  attach/amd-route.c attach/channel.c attach/environment.c attach/listener.c attach/session.c
  attach/tool-set.c attach/worker.c ${base_sources})
if(ROCREG_X86_64)
  enable_language(ASM)
  target_sources(rocprofiler-register PRIVATE attach/borrow-stub.S attach/borrowed.c)
endif()
add_library(rocprofiler-register::rocprofiler-register ALIAS rocprofiler-register)
set_target_properties(rocprofiler-register PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(rocprofiler-register PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(rocprofiler-register PRIVATE
  ATTACH_BY_DEFAULT=$<BOOL:${ROCPROFILER_REGISTER_BUILD_DEFAULT_ATTACHMENT}>)
target_link_libraries(rocprofiler-register
  PUBLIC rocprofiler-register-headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(rocprofiler-register PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-z,nodelete LINKER:--build-id LINKER:--gc-sections LINKER:--as-needed
  LINKER:--hash-style=gnu
  # Start-up time: two mappings instead of four, and a look-up only for the imports that are used.
  LINKER:-z,noseparate-code LINKER:-z,lazy)

# The shim's code runs once, cold, so every page that it saves is time saved. That is also why it
# compiles the base itself.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug" AND NOT ROCREG_SANITIZE)
  target_compile_options(rocprofiler-register PRIVATE -Os -ffunction-sections -fdata-sections
    -fmerge-all-constants)
  if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    target_compile_options(rocprofiler-register PRIVATE
      -Oz -fno-omit-frame-pointer -momit-leaf-frame-pointer -fno-jump-tables)
  endif()

  # Not CheckIPOSupported, which also asks for an archiver that Clang often comes without.
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_FLAGS -flto)
  check_c_source_compiles("int main(void) { return 0; }" ROCREG_HAS_LTO)
  if(ROCREG_HAS_LTO)
    target_compile_options(rocprofiler-register PRIVATE -flto)
    target_link_options(rocprofiler-register PRIVATE -flto)
  endif()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/install-shim.cmake)
