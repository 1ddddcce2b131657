add_cmocka_test(packages packages.c)
