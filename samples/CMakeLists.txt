# Copy this folder and build it against an installed package:
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(rocprofiler-register-samples LANGUAGES C)

if(NOT TARGET rocprofiler-register::rocprofiler-register)
  find_package(rocprofiler-register REQUIRED)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(sample-runtime SHARED runtime.c)
target_link_libraries(sample-runtime PRIVATE rocprofiler-register::rocprofiler-register pthread)

add_executable(sample-program program.c)
target_link_libraries(sample-program PRIVATE sample-runtime)

add_library(sample-tool MODULE tool.c)
target_link_libraries(sample-tool PRIVATE rocprofiler-register::rocprofiler-register)
