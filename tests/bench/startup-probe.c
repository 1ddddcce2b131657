/*
 * usage: bench-startup-probe SHIM CROWD_SIZE TABLES
 * Loads ./libamdhip64.so.7 and ./0.so, ./1.so..., then prints the microseconds that it takes to
 * load SHIM and register that many tables, and the last result.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <rocprofiler-register/rocprofiler-register.h>

enum {
	TABLES_MAX = 100000
};

static double microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void *must_open(const char *path)
{
	void *handle = dlopen(path, RTLD_LAZY);

	if (!handle) {
		fprintf(stderr, "%s\n", dlerror());
		exit(1);
	}
	return handle;
}

int main(int argc, char **argv)
{
	static uint64_t tables[TABLES_MAX];
	__typeof__(rocprofiler_register_library_api_table) *submit;
	rocprofiler_register_import_func_t import;
	long count = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
	double start;
	int status = 0;

	if (count < 1 || count > TABLES_MAX)
		return 2;
	/* HIP brings the C++ library anyway, so no peer is charged for it. */
	must_open("libstdc++.so.6");
	import = dlsym(must_open("./libamdhip64.so.7"), "stub_import");
	for (long i = strtol(argv[2], NULL, 10); i > 0; i--) {
		char path[32];

		snprintf(path, sizeof(path), "./%ld.so", i - 1);
		must_open(path);
	}
	for (long i = 0; i < count; i++)
		tables[i] = sizeof(tables[i]);

	microseconds();
	start = microseconds();
	submit = dlsym(must_open(argv[1]), "rocprofiler_register_library_api_table");
	for (long i = 0; i < count; i++) {
		rocprofiler_register_library_indentifier_t id;
		void *table = &tables[i];

		status = submit("hip", import, 70000, &table, 1, &id);
	}
	printf("%.2f %d\n", microseconds() - start, status);
	return 0;
}
