/* A runtime: its public functions go through a table, which it registers on first use. */
#include "runtime.h"

#include <pthread.h>
#include <stdio.h>

#include <rocprofiler-register/rocprofiler-register.h>

#define VERSION ROCPROFILER_REGISTER_COMPUTE_VERSION_3(1, 0, 0)

ROCPROFILER_REGISTER_DEFINE_IMPORT(roctx, VERSION)

static _Thread_local int depth;

static void mark(const char *message)
{
	(void)message;
}

static int range_push(const char *message)
{
	(void)message;
	return depth++;
}

static int range_pop(void)
{
	return depth > 0 ? --depth : -1;
}

static struct sample_table table = { sizeof(table), mark, range_push, range_pop };

static void register_table(void)
{
	rocprofiler_register_library_indentifier_t id;
	void *tables[] = { &table };
	rocprofiler_register_error_code_t status = rocprofiler_register_library_api_table(
		"roctx", ROCPROFILER_REGISTER_IMPORT_FUNC(roctx), VERSION, tables, 1, &id);

	if (status != ROCP_REG_SUCCESS && status != ROCP_REG_NO_TOOLS)
		fprintf(stderr, "not profiled: %s\n", rocprofiler_register_error_string(status));
}

/* Use the registered table whatever the result: a tool may still come later. */
static const struct sample_table *dispatch(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, register_table);
	return &table;
}

void roctxMarkA(const char *message)
{
	dispatch()->mark(message);
}

int roctxRangePushA(const char *message)
{
	return dispatch()->range_push(message);
}

int roctxRangePop(void)
{
	return dispatch()->range_pop();
}
