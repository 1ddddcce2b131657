/* The tools in this process: objects that define rocprofiler_configure. Hold the guard. */
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <rocprofiler-register/tool-protocol.h>

#include "base/objects.h"
#include "shim/shim.h"

#define TOOL_SYMBOL "rocprofiler_configure"
#define TOOL_ATTACH_SYMBOL "rocprofiler_configure_attach"

enum tool_state {
	TOOL_FOUND,    /* and not yet given to a host; an ignored tool stays here */
	TOOL_VANISHED, /* unloaded while it was only found */
	TOOL_WITH_SDK,
	TOOL_SKIPPED,
	TOOL_ADMITTED, /* to the built-in host, as are those that follow */
	TOOL_DECLINED,
	TOOL_CONFIGURED,
	TOOL_RUNNING,
	TOOL_DETACHED, /* initialised, and waiting for the next attach */
	TOOL_FINALIZED,
};

/* Only the thread that has the turn frees tools, and only vanished ones. */
struct tool {
	struct tool *next; /* in the order found */
	enum tool_state state;
	uintptr_t base;
	struct address_range range;
	void *handle; /* once it is pinned */
	char *path;
	bool seen;
	unsigned int named_rank; /* its place in ROCP_TOOL_LIBRARIES, from 1 */

	struct tool *next_hosted; /* in order of priority */
	rocprofiler_client_id_t client_id;
	rocprofiler_tool_configure_result_t callbacks;
	rocprofiler_tool_configure_attach_result_t attach_callbacks;
	uint32_t priority;
	int started_in_pid;
	int initialize_result;
	int busy_in_pid; /* while `busy_thread` is attaching, detaching or finalising it */
	pthread_t busy_thread;
	ino_t inode;        /* of the file that an attach first loaded it from */
	bool is_starting;   /* what it subscribes meanwhile comes back at every attach */
	bool owns_its_code; /* false while an attach may yet fail: the code may be at other work */
	bool is_attached;
	bool outlasts_attach; /* it was running before */
	bool has_exit_handler;

	char name[]; /* the loader's */
};

/* Looks at whatever has been loaded since the last scan. */
void discovery_scan(void);

struct tool *discovery_first(void);

/* The tool that `address` lies in, made known now if need be. Null if memory is short. */
struct tool *discovery_adopt(const void *address);

void discovery_forget_vanished(void);

/* The tool's real file. */
const char *tool_path(struct tool *tool);

/* Whether a subscription or hook, made on behalf of `client` for `function`, is this tool's. */
static inline bool tool_owns(const struct tool *tool, const struct tool *client,
			     const void *function)
{
	return client == tool || (tool->owns_its_code && range_contains(tool->range, function));
}
