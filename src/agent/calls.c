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

#define XCR0_AVX 4
#define CPUID_XSAVE_LEAF 0xd
#define CPUID_XGETBV_IN_USE 4

uint8_t trampoline_vectors;

static __attribute__((target("xsave"))) uint8_t vectors_detect(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx & bit_OSXSAVE) || !(__builtin_ia32_xgetbv(0) & XCR0_AVX))
		return VECTORS_NARROW;
	__cpuid_count(CPUID_XSAVE_LEAF, 1, eax, ebx, ecx, edx);
	return eax & CPUID_XGETBV_IN_USE ? VECTORS_WIDE_TRACKED : VECTORS_WIDE;
}

int calls_start(bool record, const struct call_observer *observer)
{
	/* Once only: a hypervisor makes CPUID slow. */
	static bool knows_vectors;

	if (!knows_vectors)
		trampoline_vectors = vectors_detect();
	knows_vectors = true;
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
