add_library(rocreg-elf STATIC
  elf-architecture.c elf-dynamic.c elf-file.c elf-symbols.c
)
target_compile_options(rocreg-elf PRIVATE -fvisibility=hidden)
target_link_libraries(rocreg-elf PUBLIC rocreg-base PkgConfig::ELFUTILS PkgConfig::GLIB)
