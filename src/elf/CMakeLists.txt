add_library(rocreg-elf STATIC
  debuginfo.c debuginfo-names.c
  elf-architecture.c elf-dynamic.c elf-file.c elf-loader.c elf-symbols.c intern.c
)
target_compile_options(rocreg-elf PRIVATE -fvisibility=hidden)
target_link_libraries(rocreg-elf PUBLIC rocreg-base PkgConfig::ELFUTILS PkgConfig::GLIB)
# For the demangler. Named by file, as only the C++ compiler brings the link libstdc++.so.
target_link_libraries(rocreg-elf PRIVATE -Wl,--push-state,--as-needed,-l:libstdc++.so.6,--pop-state)
