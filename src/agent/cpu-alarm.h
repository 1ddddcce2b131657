/*
 * Has the kernel send HIDDEN_SIGNAL to a thread as it uses CPU time, and only while it is on its
 * way to user code, so that no system call is cut short.
 *
 * A perf event may do that only for time in user code. So a timer on the kernel's ticks runs beside
 * it, and accounts for time in the kernel; where perf events are not allowed, for all of it.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct cpu_alarm {
	pid_t tid;
	uint64_t period;
	uint64_t random;

	int timer;
	uint64_t timer_interval;
	bool timer_has_sampled;
	uint64_t exact_time;  /* accounted for so far, */
	uint64_t system_time; /* as is this */
	uint64_t user_time;   /* when the event was last known to work */

	struct perf_event_mmap_page *event;
	unsigned int stride;
	uint64_t event_period;
	unsigned int signals_left;
	bool event_has_fired;

	bool is_resting; /* the event is off while the thread switches often */
	long switches;
	uint64_t window; /* the CPU time since they were counted */
};

/* Returns 0, or why perf events are not allowed as a negative errno value. */
int cpu_alarm_probe_perf(void);

/* Returns 0 or a negative errno value. On its own thread, the signal must be blocked meanwhile. */
int cpu_alarm_start(struct cpu_alarm *alarm, pid_t tid, uint64_t period, bool use_perf);
void cpu_alarm_stop(struct cpu_alarm *alarm);

/* For the handler: the nanoseconds that this signal stands for, which may be 0. */
uint64_t cpu_alarm_take(struct cpu_alarm *alarm, const siginfo_t *info);

/* The rest is for the handler too. */

/* From now on the event signals only one sample in so many, as the others come another way. */
void cpu_alarm_set_stride(struct cpu_alarm *alarm, unsigned int stride);

/*
 * An event makes the kernel set a hardware timer whenever its thread sleeps or wakes. This leaves
 * the samples to the ticks for as long as that would cost more than the samples themselves.
 */
void cpu_alarm_economise(struct cpu_alarm *alarm);
