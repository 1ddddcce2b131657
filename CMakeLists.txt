cmake_minimum_required(VERSION 3.16)

file(STRINGS VERSION version LIMIT_COUNT 1)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS VERSION)
project(rocprofiler-register VERSION ${version} LANGUAGES C
        DESCRIPTION "Hands the dispatch tables of ROCm runtimes to profiler tools")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)

option(ROCREG_SHIM_ONLY "Build only librocprofiler-register, which needs only a C compiler" OFF)
option(ROCREG_WERROR "Treat warnings as errors" OFF)
option(ROCPROFILER_REGISTER_BUILD_DEFAULT_ATTACHMENT "Make ROCP_TOOL_ATTACH default to on" OFF)
set(ROCREG_SANITIZE "" CACHE STRING "Sanitizer to build with: address (with undefined) or thread")
if(top_level)
  option(BUILD_TESTING "Build the tests and benchmarks" ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
  endif()
  # ROCm looks in lib on every distribution.
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Folder for libraries, under the prefix")
endif()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/embed.cmake)
include(cmake/headers.cmake)

add_subdirectory(src/base)
add_subdirectory(src/shim)

if(NOT ROCREG_SHIM_ONLY)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0 gio-2.0 gio-unix-2.0)
  pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libelf libdw)
  add_subdirectory(src/elf)
  add_subdirectory(src/unwind)
  add_subdirectory(src/attach)
  add_subdirectory(src/agent)
  add_subdirectory(src/report)
  add_subdirectory(src/cli)
endif()

if(top_level)
  add_subdirectory(samples)
  if(BUILD_TESTING AND NOT ROCREG_SHIM_ONLY)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
