add_fixture_library(elf-specimen specimen.c)
add_cmocka_test(elf-file file.c)
target_link_libraries(test-elf-file PRIVATE rocreg-elf)
add_dependencies(test-elf-file elf-specimen)
