add_cmocka_test(base base.c)
