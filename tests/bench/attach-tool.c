/* Hooks the target's slot as soon as it is loaded, so that gdb can load the very same library. */
#include <rocprofiler-register/tool-protocol.h>

#include "attach/fixtures/target.h"

static const rocprofiler_register_hook_t *hook;

static long wrapper(long value)
{
	return ROCPROFILER_REGISTER_HOOK_NEXT(hook, wrapper)(value);
}

static void on_table(UNUSED const char *name, UNUSED uint64_t version, UNUSED uint64_t instance,
		     void **tables, UNUSED uint64_t count, UNUSED void *data)
{
	rocprofiler_register_hook(&((struct target_table *)tables[0])->call,
				  (rocprofiler_register_function_t)wrapper, &hook);
}

static __attribute__((constructor)) void start(void)
{
	rocprofiler_register_subscribe(on_table, NULL);
}

rocprofiler_tool_configure_attach_result_t *
rocprofiler_configure_attach(IGNORED_CONFIGURE_PARAMETERS)
{
	static rocprofiler_tool_configure_attach_result_t result = { .size = sizeof(result) };

	return &result;
}
