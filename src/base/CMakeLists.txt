# libc alone: this code runs inside other people's programs.
set(base_sources
  attach-protocol.c finder.c guard.c index.c loader-state.c log.c maps.c objects.c pool.c rank.c reasons.c remote.c
  settings.c span.c symbols.c tool-list.c)
list(TRANSFORM base_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(base_sources ${base_sources} PARENT_SCOPE)

add_library(rocreg-base STATIC ${base_sources} spare-descriptor.c)
target_include_directories(rocreg-base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(rocreg-base PRIVATE -fvisibility=hidden -ffunction-sections)
target_link_libraries(rocreg-base
  PUBLIC rocprofiler-register-headers Threads::Threads ${CMAKE_DL_LIBS})
