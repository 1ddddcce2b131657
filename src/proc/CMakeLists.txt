add_library(rocreg-proc STATIC task.c tree.c)
target_compile_options(rocreg-proc PRIVATE -fvisibility=hidden)
target_link_libraries(rocreg-proc PUBLIC rocreg-base PkgConfig::GLIB)
