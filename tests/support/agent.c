#include "support/agent.h"

#include <dlfcn.h>

#include "support/support.h"

const rocprofiler_tool_configure_attach_result_t *agent_get(void)
{
	static const rocprofiler_tool_configure_attach_result_t *agent;

	if (agent)
		return agent;

	void *library = dlopen(BUILD_DIR "/lib/librocreg-agent.so", RTLD_NOW);
	assert_non_null(library);
	/* With that, it would pass for a tool and set off the SDK. */
	assert_null(dlsym(library, "rocprofiler_configure"));

	__typeof__(rocprofiler_configure_attach) *configure =
		dlsym(library, "rocprofiler_configure_attach");
	agent = configure(10000, "1.0.0", 0, &(rocprofiler_client_id_t){ 0 });
	return agent;
}
