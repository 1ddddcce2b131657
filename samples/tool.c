/* A tool that counts and times one function. It runs with or without rocprofiler-sdk. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <rocprofiler-register/tool-protocol.h>
#include <rocprofiler-register/tool.h>

#include "runtime.h"

static const rocprofiler_register_hook_t *hook;
static atomic_long calls, nanoseconds;

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static int timed_push(const char *message)
{
	long start = now();
	int result = ROCPROFILER_REGISTER_HOOK_NEXT(hook, timed_push)(message);

	nanoseconds += now() - start;
	calls++;
	return result;
}

static void on_table(const char *name, uint64_t version, uint64_t instance, void **tables,
		     uint64_t count, void *data)
{
	struct sample_table *table = tables[0];

	(void)version, (void)count, (void)data;
	if (strcmp(name, "roctx") == 0 && instance == 0)
		rocprofiler_register_hook(&table->range_push,
					  (rocprofiler_register_function_t)timed_push, &hook);
}

static int initialize(rocprofiler_client_finalize_t finalize_early, void *data)
{
	(void)finalize_early;
	return rocprofiler_register_subscribe(on_table, data);
}

static void finalize(void *data)
{
	(void)data;
	fprintf(stderr, "roctxRangePushA: %ld calls, %ld ns\n", atomic_exchange(&calls, 0),
		atomic_exchange(&nanoseconds, 0));
}

rocprofiler_tool_configure_result_t *rocprofiler_configure(uint32_t version,
							   const char *runtime_version,
							   uint32_t priority,
							   rocprofiler_client_id_t *client)
{
	static rocprofiler_tool_configure_result_t result = { sizeof(result), initialize, finalize,
							      NULL };

	(void)version, (void)runtime_version, (void)priority;
	client->name = "sample tool";
	return &result;
}
