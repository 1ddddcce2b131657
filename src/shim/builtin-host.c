#include "shim/builtin-host.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/reasons.h"
#include "shim/hooks.h"
#include "shim/subscribers.h"
#include "shim/turn.h"

/* The version of the SDK whose protocol we speak. */
#define PROTOCOL_VERSION 10000
#define PROTOCOL_VERSION_TEXT "1.0.0"

static struct tool *hosted;
static size_t running_count;

bool builtin_host_is_empty(void)
{
	return !hosted;
}

bool builtin_host_is_running(void)
{
	return running_count > 0;
}

bool builtin_host_has(const void *address)
{
	const struct tool *tool = hosted;

	while (tool && !range_contains(tool->range, address))
		tool = tool->next_hosted;
	return tool != NULL;
}

void builtin_host_admit(struct tool *tool)
{
	struct tool **link = &hosted;

	for (; *link; link = &(*link)->next_hosted)
		tool->priority++;
	*link = tool;
	tool->state = TOOL_ADMITTED;
	tool->client_id = (rocprofiler_client_id_t){
		.size = sizeof(tool->client_id),
		.handle = tool->priority + 1,
	};
}

static void enter_tool(struct tool *tool)
{
	turn_set_client(tool);
	guard_unlock();
}

static void leave_tool(void)
{
	guard_lock();
	turn_set_client(NULL);
}

static void silence(const struct tool *tool)
{
	subscribers_remove_owned_by(tool);
	hooks_remove_owned_by(tool);
}

static void finalize(struct tool *tool)
{
	if (tool->state != TOOL_RUNNING)
		return;
	tool->state = TOOL_FINALIZED;
	running_count--;
	silence(tool);
	guard_unlock();
	if (tool->callbacks.finalize)
		tool->callbacks.finalize(tool->callbacks.tool_data);
	guard_lock();
	silence(tool);
	reason_record(REASON_TOOL_FINALIZED, 0, tool_path(tool), NULL, NULL);
}

static void finalize_early(rocprofiler_client_id_t client)
{
	guard_lock();
	for (struct tool *tool = hosted; tool; tool = tool->next_hosted) {
		if (tool->priority + 1 == client.handle)
			finalize(tool);
	}
	guard_unlock();
}

static void finalize_at_exit(void)
{
	guard_lock();
	for (struct tool *tool = hosted; tool; tool = tool->next_hosted) {
		if (tool->started_in_pid == getpid())
			finalize(tool);
	}
	guard_unlock();
}

/* Copies a struct that starts with its size. Tools often leave that zero, and the SDK lets them. */
static void copy_sized(void *copy, const void *original, size_t size)
{
	size_t given = *(const size_t *)original;

	memcpy(copy, original, given && given < size ? given : size);
}

static void configure(struct tool *tool)
{
	const rocprofiler_tool_configure_result_t *result = NULL;
	__typeof__(rocprofiler_configure) *function;

	enter_tool(tool);
	function = object_symbol(tool->handle, TOOL_SYMBOL);
	if (function)
		result = function(PROTOCOL_VERSION, PROTOCOL_VERSION_TEXT, tool->priority,
				  &tool->client_id);
	leave_tool();

	tool->state = result ? TOOL_CONFIGURED : TOOL_DECLINED;
	if (result)
		copy_sized(&tool->callbacks, result, sizeof(tool->callbacks));
	else
		reason_record(REASON_TOOL_DECLINED, 0, tool_path(tool), NULL, NULL);
}

static void initialize(struct tool *tool)
{
	tool->state = TOOL_RUNNING;
	tool->started_in_pid = getpid();
	running_count++;
	reason_record(REASON_TOOL_STARTED, tool->priority, tool_path(tool), NULL, NULL);

	enter_tool(tool);
	if (tool->callbacks.initialize)
		tool->callbacks.initialize(finalize_early, tool->callbacks.tool_data);
	leave_tool();
	if (tool->state == TOOL_FINALIZED)
		silence(tool);
}

void builtin_host_start(void)
{
	bool any_started = false;

	for (struct tool *tool = hosted; tool; tool = tool->next_hosted) {
		if (tool->state == TOOL_ADMITTED)
			configure(tool);
	}
	for (struct tool *tool = hosted; tool; tool = tool->next_hosted) {
		if (tool->state == TOOL_CONFIGURED) {
			initialize(tool);
			any_started = true;
		}
	}
	if (!any_started)
		return;

	/* Exit handlers run last to first, so ours comes before any that the tools have set. */
	guard_unlock();
	if (atexit(finalize_at_exit) != 0)
		reason_record(REASON_OUT_OF_MEMORY, 0, "arranging to finalise tools", NULL, NULL);
	guard_lock();
}
