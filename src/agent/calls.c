#include "agent/calls.h"

#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/pause.h"
#include "agent/runtime-exports.h"
#include "agent/runtime-tables.h"
#include "agent/session.h"
#include "agent/sites.h"
#include "agent/tasks.h"
#include "agent/trampoline.h"
#include "base/thread-id.h"

bool trampoline_has_xsave;

/* Once only: a hypervisor makes CPUID slow. */
static void detect_xsave(void)
{
	static bool detected;
	unsigned int eax, ebx, ecx, edx;

	if (detected)
		return;
	__cpuid(1, eax, ebx, ecx, edx);
	trampoline_has_xsave = (ecx & bit_OSXSAVE) != 0;
	detected = true;
}

int calls_start(bool record, const struct call_observer *observer)
{
	detect_xsave();
	pause_set(0, false);

	int error = sites_start(record, observer);
	if (error)
		return error;
	runtime_exports_wrap();
	error = runtime_tables_hook();
	if (error)
		calls_stop();
	return error;
}

void calls_stop(void)
{
	sites_stop();
	runtime_tables_unhook();
}

static int trace_start(void)
{
	int error = calls_start(true, NULL);

	if (!error)
		tasks_start(NULL);
	return error;
}

static void trace_stop(void)
{
	tasks_stop();
	calls_stop();
}

static void trace_thread_ending(void)
{
	pause_forget(own_thread_id());
}

const struct mode trace_mode = {
	.name = "trace",
	.start = trace_start,
	.stop = trace_stop,
	.forked = tasks_forked,
	.thread_ending = trace_thread_ending,
};
