# Fixtures are the programs and libraries that tests run. Shell lines find them in $FIXTURES.
set(FIXTURES ${PROJECT_BINARY_DIR}/tests/fixtures)

function(set_fixture_properties name)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${FIXTURES} LIBRARY_OUTPUT_DIRECTORY ${FIXTURES})
  # Where the linker's default is DT_RPATH, LD_LIBRARY_PATH would not count.
  target_link_options(${name} PRIVATE LINKER:--enable-new-dtags)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE
    rocprofiler-register-headers Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

function(add_fixture_program name)
  add_executable(${name} ${ARGN})
  set_fixture_properties(${name})
endfunction()

function(add_fixture_library name)
  add_library(${name} SHARED ${ARGN})
  set_fixture_properties(${name})
endfunction()
