/* The least that a library can do. Under different names it is the floor, the SDK and the crowd. */
int rocprofiler_register_library_api_table(void);
unsigned int stub_import(void);

int rocprofiler_register_library_api_table(void)
{
	return 1;
}

#ifdef AS_SDK
int rocprofiler_set_api_table(void);
int rocprofiler_set_api_table(void)
{
	return 0;
}
#endif

unsigned int stub_import(void)
{
	return 1;
}
