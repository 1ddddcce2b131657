#include "shim/attach/session.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/guard.h"
#include "base/loader-state.h"
#include "base/reasons.h"
#include "shim/attach/amd-route.h"
#include "shim/attach/environment.h"
#include "shim/builtin-host.h"
#include "shim/delivery.h"
#include "shim/startup.h"
#include "shim/tool-loader.h"

enum {
	VARIABLES_MAX = 4096
};

static enum {
	IDLE,
	CHANGING,
	ATTACHED
} phase;
static uint64_t last_number;
static struct tool_set tools;
static size_t hosted_count; /* all of them once the built-in host has them; else 0 */

bool reply_refuse(struct attach_reply *reply, enum attach_verdict verdict, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reply->message, sizeof(reply->message), format, arguments);
	va_end(arguments);
	reply->verdict = verdict;
	return false;
}

struct beginning {
	const struct session_request *request;
	struct attach_reply *reply;
	const char *tools;
};

/* As with AMD's, the buffer may name the tools. Only AMD's route puts them in the environment. */
static bool stage_environment(struct beginning *beginning)
{
	const char *at = beginning->request->environment;
	bool staged = environment_stage("ROCPROFILER_REGISTER_TOOL_ATTACHED", "1");
	uint32_t pairs = 0;

	if (at) {
		memcpy(&pairs, at, sizeof(pairs));
		at += sizeof(pairs);
	}
	if (pairs > VARIABLES_MAX)
		return reply_refuse(beginning->reply, ATTACH_BAD_REQUEST,
				    "the request has more than %d variables", VARIABLES_MAX);
	for (; staged && pairs > 0; pairs--) {
		const char *name = at;
		const char *value = name + strlen(name) + 1;

		at = value + strlen(value) + 1;
		if (streq(name, setting_name(SETTING_TOOL_LIBRARIES)))
			beginning->tools = *value ? value : beginning->tools;
		else if (*name && !strchr(name, '='))
			staged = environment_stage(name, value);
	}
	return (staged && environment_publish()) ||
	       reply_refuse(beginning->reply, ATTACH_FAILED, "it is out of memory");
}

static bool start_on_builtin_host(struct attach_reply *reply)
{
	for (size_t i = 0; i < tools.count; i++) {
		if (!builtin_host_prepare_attach(tools.members[i]))
			return reply_refuse(reply, ATTACH_BAD_TOOL,
					    "%s has run in it since start-up; attach another tool",
					    tool_path(tools.members[i]));
	}
	hosted_count = tools.count;
	for (size_t i = 0; i < tools.count; i++)
		builtin_host_admit(tools.members[i]);
	builtin_host_start();

	for (size_t i = 0; i < tools.count; i++) {
		int result = 0;
		const char *step = builtin_host_attach(tools.members[i], &result);

		if (step)
			return reply_refuse(
				reply, ATTACH_FAILED,
				"the tool %s failed: its %s returned %d; check its settings",
				tool_path(tools.members[i]), step, result);
	}
	return true;
}

/* Needs no turn: a tool may take long over its output, and registrations go on meanwhile. */
static void wind_down(void)
{
	for (size_t i = 0; i < hosted_count; i++)
		builtin_host_detach(tools.members[i]);
	hosted_count = 0;
	environment_restore();
}

static void begin_with_turn(void *data)
{
	struct beginning *beginning = data;
	struct attach_reply *reply = beginning->reply;

	if (!stage_environment(beginning) ||
	    !tool_set_load(&tools, beginning->tools, beginning->request, reply) ||
	    !(tools.needs_sdk ? amd_route_prepare(&tools, reply) : start_on_builtin_host(reply)))
		wind_down();
}

/* Perl before 5.38 takes any array but its first for its own, and frees it and all that is in it.
 */
static bool host_owns_environment(void)
{
	const bool *leaves_it_to_libc = unguarded_symbol(RTLD_DEFAULT, "PL_use_safe_putenv");

	return leaves_it_to_libc && !*leaves_it_to_libc;
}

static bool begin(const struct session_request *request, struct attach_reply *reply)
{
	struct beginning beginning = { request, reply, request->tools };
	enum turn_result turn;

	if (host_owns_environment())
		return reply_refuse(
			reply, ATTACH_FAILED,
			"this Perl cannot have its environment changed; name the tool at start-up");
	turn = loader_is_usable() ? delivery_with_turn(begin_with_turn, &beginning)
				  : TURN_ABANDONED;
	if (turn == TURN_ABANDONED)
		return reply_refuse(
			reply, ATTACH_FAILED,
			"it was forked while another thread was loading a library or starting a tool; attach to its parent, or fork earlier");
	if (turn != TURN_TAKEN)
		return reply_refuse(reply, ATTACH_FAILED,
				    "it is busy starting another tool; try again");
	if (reply->verdict == ATTACH_DONE && tools.needs_sdk && !amd_route_attach(&tools, reply))
		wind_down();
	return reply->verdict == ATTACH_DONE;
}

static void set_attacher(int pid)
{
	__atomic_store_n(&anchor.attacher, pid, __ATOMIC_RELAXED);
}

uint64_t session_begin(const struct session_request *request, struct attach_reply *reply)
{
	uint64_t number = 0;

	guard_lock();
	if (phase != IDLE) {
		reply_refuse(reply, ATTACH_TAKEN, "a tool is attached already; detach that first");
	} else {
		phase = CHANGING;
		number = begin(request, reply) ? ++last_number : 0;
		phase = number ? ATTACHED : IDLE;
	}
	if (number) {
		set_attacher(request->attacher ? request->attacher : -1);
		reason_record(REASON_ATTACHED, request->attacher, tool_path(tools.members[0]), NULL,
			      NULL);
	} else {
		reason_record(REASON_ATTACH_REFUSED, 0, reply->message, NULL, NULL);
	}
	guard_unlock();
	return number;
}

void session_end(uint64_t number)
{
	guard_lock();
	if (phase == ATTACHED && number == last_number) {
		phase = CHANGING;
		if (tools.needs_sdk)
			amd_route_detach(&tools);
		wind_down();
		reason_record(REASON_DETACHED, 0, tool_path(tools.members[0]), NULL, NULL);
		set_attacher(0);
		phase = IDLE;
	}
	guard_unlock();
}

status_t session_begin_for_caller(const char *environment, const char *list)
{
	const struct session_request request = { .tools = list, .environment = environment };
	struct attach_reply reply = { 0 };

	if (!list)
		return ROCP_REG_INVALID_ARGUMENT;
	if (session_begin(&request, &reply))
		return ROCP_REG_SUCCESS;
	return reply.verdict == ATTACH_FAILED ? ROCP_REG_ROCPROFILER_ERROR
					      : ROCP_REG_INVALID_ARGUMENT;
}

status_t session_end_for_caller(void)
{
	uint64_t number;
	bool nested;

	guard_lock();
	number = phase == ATTACHED ? last_number : 0;
	nested = turn_is_mine();
	guard_unlock();
	if (!number)
		return ROCP_REG_ATTACHMENT_NOT_AVAILABLE;
	if (nested)
		return ROCP_REG_DEADLOCK;
	session_end(number);
	return ROCP_REG_SUCCESS;
}

void session_after_fork(void)
{
	/* A tool that forks in the middle of attaching or detaching goes on with that. */
	if (phase == IDLE || turn_is_mine())
		return;
	for (size_t i = 0; i < hosted_count; i++)
		builtin_host_abandon(tools.members[i]);
	hosted_count = 0;
	environment_restore_in_place();
	set_attacher(0);
	phase = IDLE;
}
