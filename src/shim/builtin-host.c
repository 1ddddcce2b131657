#include "shim/builtin-host.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/reasons.h"
#include "shim/attach/worker.h"
#include "shim/hooks.h"
#include "shim/subscribers.h"
#include "shim/turn.h"

/* The version of the SDK whose protocol we speak. */
#define PROTOCOL_VERSION 10000
#define PROTOCOL_VERSION_TEXT "1.0.0"

/* Of two seconds each. */
enum {
	BUSY_WAITS = 30
};

static struct tool *hosted;

bool builtin_host_is_empty(void)
{
	return !hosted;
}

bool builtin_host_is_running(void)
{
	const struct tool *tool = hosted;

	while (tool && tool->state != TOOL_RUNNING)
		tool = tool->next_hosted;
	return tool != NULL;
}

bool builtin_host_has(const void *address)
{
	const struct tool *tool = hosted;

	while (tool && !range_contains(tool->range, address))
		tool = tool->next_hosted;
	return tool != NULL;
}

static bool is_initialized(const struct tool *tool)
{
	return tool->state == TOOL_RUNNING || tool->state == TOOL_DETACHED;
}

void builtin_host_admit(struct tool *tool)
{
	struct tool **link = &hosted;
	uint32_t priority = 0;

	if (is_initialized(tool))
		return;
	for (; *link && *link != tool; link = &(*link)->next_hosted)
		priority++;
	*link = tool;
	subscribers_forget(tool);
	tool->state = TOOL_ADMITTED;
	tool->priority = priority;
	tool->client_id = (rocprofiler_client_id_t){
		.size = sizeof(tool->client_id),
		.handle = priority + 1,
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

void tool_silence(const struct tool *tool)
{
	subscribers_remove_owned_by(tool);
	hooks_remove_owned_by(tool);
}

static bool can_detach(const struct tool *tool)
{
	return tool->attach_callbacks.tool_attach || tool->attach_callbacks.tool_detach;
}

static void busy_begin(struct tool *tool)
{
	tool->busy_in_pid = getpid();
	tool->busy_thread = pthread_self();
}

static void busy_end(struct tool *tool)
{
	tool->busy_in_pid = 0;
	turn_notify();
}

static void call_last(struct tool *tool, void (*callback)(void *data), void *data)
{
	busy_begin(tool);
	/* Its hooks come off first, so that it can write its output in peace. */
	if (tool->state != TOOL_RUNNING)
		tool_silence(tool);
	guard_unlock();
	if (callback)
		callback(data);
	guard_lock();
	if (tool->state != TOOL_RUNNING)
		tool_silence(tool);
	busy_end(tool);
}

static void suspend(struct tool *tool)
{
	bool was_attached = tool->is_attached;

	tool->state = tool->outlasts_attach ? TOOL_RUNNING : TOOL_DETACHED;
	tool->is_attached = false;
	call_last(tool, was_attached ? tool->attach_callbacks.tool_detach : NULL,
		  tool->attach_callbacks.tool_data);
}

static void finalize(struct tool *tool)
{
	if (tool->is_attached && can_detach(tool))
		suspend(tool);
	if (!is_initialized(tool))
		return;
	tool->state = TOOL_FINALIZED;
	tool->is_attached = false;
	call_last(tool, tool->callbacks.finalize, tool->callbacks.tool_data);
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

static bool is_left_to_us(const void *data)
{
	const struct tool *tool = data;

	return tool->busy_in_pid != getpid() || tool->busy_thread == pthread_self();
}

/* An exit can meet an attach or a detach, with one of them inside the tool. */
static void await_other_thread(const struct tool *tool)
{
	for (int waits = 0; waits < BUSY_WAITS && !turn_wait_until(is_left_to_us, tool);)
		waits++;
}

static void finalize_at_exit(void)
{
	bool all_finished = true;

	guard_lock();
	for (struct tool *tool = hosted; tool; tool = tool->next_hosted) {
		await_other_thread(tool);
		all_finished &= tool->busy_in_pid != getpid();
		if (tool->started_in_pid == getpid())
			finalize(tool);
	}
	if (all_finished)
		worker_confirm_at_exit();
	guard_unlock();
}

/* Copies a struct that starts with its size. Tools often leave that zero, and the SDK lets them. */
static void copy_sized(void *copy, const void *original, size_t size)
{
	size_t given = original ? *(const size_t *)original : 0;

	memset(copy, 0, size);
	if (original)
		memcpy(copy, original, given && given < size ? given : size);
}

#define CALL_CONFIGURE(tool, function)                                                     \
	({                                                                                 \
		__typeof__(function) *found = object_symbol((tool)->handle, #function);    \
		found &&range_contains((tool)->range, (const void *)found)                 \
			? found(PROTOCOL_VERSION, PROTOCOL_VERSION_TEXT, (tool)->priority, \
				&(tool)->client_id)                                        \
			: NULL;                                                            \
	})

static void configure(struct tool *tool)
{
	const rocprofiler_tool_configure_attach_result_t *for_attach = NULL;
	const rocprofiler_tool_configure_result_t *result;

	tool->is_starting = true;
	enter_tool(tool);
	result = CALL_CONFIGURE(tool, rocprofiler_configure);
	if (result || !object_symbol(tool->handle, TOOL_SYMBOL))
		for_attach = CALL_CONFIGURE(tool, rocprofiler_configure_attach);
	leave_tool();
	tool->is_starting = false;

	copy_sized(&tool->callbacks, result, sizeof(tool->callbacks));
	copy_sized(&tool->attach_callbacks, for_attach, sizeof(tool->attach_callbacks));
	tool->state = result || for_attach ? TOOL_CONFIGURED : TOOL_DECLINED;
	if (tool->state == TOOL_DECLINED)
		reason_record(REASON_TOOL_DECLINED, 0, tool_path(tool), NULL, NULL);
}

static void initialize(struct tool *tool)
{
	int result = 0;

	tool->state = TOOL_RUNNING;
	tool->started_in_pid = getpid();
	tool->owns_its_code = tool->callbacks.initialize || !can_detach(tool);
	reason_record(REASON_TOOL_STARTED, tool->priority, tool_path(tool), NULL, NULL);

	tool->is_starting = true;
	enter_tool(tool);
	if (tool->callbacks.initialize)
		result = tool->callbacks.initialize(finalize_early, tool->callbacks.tool_data);
	leave_tool();
	tool->is_starting = false;
	tool->initialize_result = result;
	if (tool->state == TOOL_FINALIZED)
		tool_silence(tool);
}

void builtin_host_start(void)
{
	bool needs_exit_handler = false;

	for (struct tool *tool = hosted; tool; tool = tool->next_hosted) {
		if (tool->state == TOOL_ADMITTED)
			configure(tool);
	}
	for (struct tool *tool = hosted; tool; tool = tool->next_hosted) {
		if (tool->state != TOOL_CONFIGURED)
			continue;
		initialize(tool);
		needs_exit_handler |= !tool->has_exit_handler;
		tool->has_exit_handler = true;
	}
	if (!needs_exit_handler)
		return;

	/* Exit handlers run last to first, so ours comes before any that the tools have set. */
	guard_unlock();
	if (atexit(finalize_at_exit) != 0)
		reason_record(REASON_OUT_OF_MEMORY, 0, "arranging to finalise tools", NULL, NULL);
	guard_lock();
}

bool builtin_host_prepare_attach(struct tool *tool)
{
	tool->outlasts_attach = tool->state == TOOL_RUNNING;
	return !tool->outlasts_attach || can_detach(tool);
}

const char *builtin_host_attach(struct tool *tool, int *result)
{
	if (tool->state == TOOL_DECLINED)
		return TOOL_SYMBOL;
	*result = tool->outlasts_attach ? 0 : tool->initialize_result;
	if (*result != 0 || !is_initialized(tool)) {
		finalize(tool);
		return "initialize";
	}

	tool->state = TOOL_RUNNING;
	tool->started_in_pid = getpid();
	subscribers_revive(tool);
	busy_begin(tool);
	enter_tool(tool);
	if (tool->attach_callbacks.tool_attach)
		*result = tool->attach_callbacks.tool_attach(NULL, NULL, 0,
							     tool->attach_callbacks.tool_data);
	leave_tool();
	busy_end(tool);
	if (*result != 0)
		return "tool_attach";
	tool->is_attached = tool->state == TOOL_RUNNING;
	tool->owns_its_code = true;
	return NULL;
}

void builtin_host_detach(struct tool *tool)
{
	await_other_thread(tool);
	if (tool->state != TOOL_RUNNING)
		return;
	if (can_detach(tool))
		suspend(tool);
	else
		finalize(tool);
}

void builtin_host_abandon(struct tool *tool)
{
	tool->is_attached = false;
	if (tool->state != TOOL_RUNNING || tool->outlasts_attach)
		return;
	tool_silence(tool);
	tool->state = can_detach(tool) ? TOOL_DETACHED : TOOL_FINALIZED;
}
