#include "agent/cpu-alarm.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "agent/hidden-signal.h"
#include "agent/perf-event.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/thread-id.h"

/*
 * An event stops after this many signals, and the handler opens the next. So they cannot pile up
 * in a thread that blocks them by a raw system call, where a full queue would raise SIGIO.
 */
#define SIGNALS_PER_EVENT 1024U

/* An event repeats at this rate until it meets user code, and each repeat costs an interrupt. */
#define SHORTEST_PERIOD (NS_PER_MS / 10)

/* Longer than the kernel's slowest tick. */
#define SILENCE_LIMIT (25 * NS_PER_MS)

#define SWITCH_WINDOW (32 * NS_PER_MS)
#define TIME_PER_SWITCH_TO_REST (NS_PER_MS / 2)
#define TIME_PER_SWITCH_TO_RESUME NS_PER_MS

/* A thread's clocks, as in the kernel's posix-timers.h. The first two advance on ticks. */
enum cpu_clock {
	TICKS_USER_AND_SYSTEM = 4,
	TICKS_USER = 5,
	EXACT = 6,
};

static clockid_t cpu_clock(pid_t tid, enum cpu_clock which)
{
	return (clockid_t)(~(unsigned int)tid << 3 | which);
}

static uint64_t exact_time_take(struct cpu_alarm *alarm)
{
	uint64_t before = alarm->exact_time;

	alarm->exact_time = clock_ns(cpu_clock(alarm->tid, EXACT));
	return alarm->exact_time - before;
}

static uint64_t alarm_random(struct cpu_alarm *alarm, uint64_t limit)
{
	alarm->random = alarm->random * 6364136223846793005U + 1442695040888963407U;
	return (alarm->random >> 24) % limit;
}

static int event_open(pid_t tid, uint64_t period)
{
	return perf_event_open_clock(
		&(struct perf_event_attr){ .sample_period = period, .disabled = 1 }, tid);
}

int cpu_alarm_probe_perf(void)
{
	struct rlimit queue;

	if (getrlimit(RLIMIT_SIGPENDING, &queue) == 0 && queue.rlim_cur < 2 * SIGNALS_PER_EVENT)
		return -EAGAIN;

	int fd = event_open(0, NS_PER_SECOND);
	if (fd < 0)
		return -errno;
	syscall(SYS_close, fd);
	return 0;
}

static void event_stop(struct cpu_alarm *alarm)
{
	perf_event_unmap(&alarm->event, 0);
}

/* On failure the timer takes over. */
static void event_start(struct cpu_alarm *alarm, uint64_t period, unsigned int signals)
{
	const struct f_owner_ex owner = { F_OWNER_TID, alarm->tid };
	int fd = event_open(alarm->tid, period);

	if (fd < 0)
		return;

	alarm->event = perf_event_map(fd, 0);
	alarm->signals_left = signals;
	alarm->event_has_fired = true;
	if (!alarm->event || syscall(SYS_fcntl, fd, F_SETOWN_EX, &owner) != 0 ||
	    syscall(SYS_fcntl, fd, F_SETSIG, HIDDEN_SIGNAL) != 0 ||
	    syscall(SYS_fcntl, fd, F_SETFL, O_ASYNC) != 0 ||
	    syscall(SYS_ioctl, fd, PERF_EVENT_IOC_REFRESH, signals) != 0)
		event_stop(alarm);
	syscall(SYS_close, fd);
}

/* Each event's period differs a little, so that it keeps step with neither program nor ticks. */
static void event_renew(struct cpu_alarm *alarm)
{
	uint64_t offset = alarm->period / 256 + alarm_random(alarm, alarm->period / 64);

	alarm->event_period =
		alarm_random(alarm, 2) ? alarm->period + offset : alarm->period - offset;
	event_stop(alarm);
	exact_time_take(alarm);
	event_start(alarm, alarm->stride * alarm->event_period, SIGNALS_PER_EVENT);
}

/* A first sample at a random moment gives threads that are shorter than a period their share. */
static void event_begin(struct cpu_alarm *alarm)
{
	uint64_t phase = alarm_random(alarm, alarm->period);

	alarm->event_period = alarm->period;
	event_start(alarm, phase > SHORTEST_PERIOD ? phase : SHORTEST_PERIOD, 1);
}

static uint64_t system_time_take(struct cpu_alarm *alarm, uint64_t *user_time)
{
	uint64_t both = clock_ns(cpu_clock(alarm->tid, TICKS_USER_AND_SYSTEM));

	*user_time = clock_ns(cpu_clock(alarm->tid, TICKS_USER));
	if (both <= *user_time + alarm->system_time)
		return 0;

	uint64_t fresh = both - *user_time - alarm->system_time;
	alarm->system_time += fresh;
	return fresh;
}

static int timer_start(struct cpu_alarm *alarm)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = HIDDEN_SIGNAL };
	const struct itimerspec times = {
		.it_interval = timespec_of(alarm->timer_interval),
		.it_value = timespec_of(1 + alarm_random(alarm, alarm->timer_interval)),
	};

	event._sigev_un._tid = alarm->tid;
	if (syscall(SYS_timer_create, cpu_clock(alarm->tid, TICKS_USER_AND_SYSTEM), &event,
		    &alarm->timer) != 0)
		return -errno;
	system_time_take(alarm, &alarm->user_time);
	exact_time_take(alarm);
	syscall(SYS_timer_settime, alarm->timer, 0, &times, NULL);
	return 0;
}

int cpu_alarm_start(struct cpu_alarm *alarm, pid_t tid, uint64_t period, bool use_perf)
{
	*alarm = (struct cpu_alarm){
		.tid = tid,
		.period = period,
		.stride = 1,
		.random = hash_word(clock_ns(CLOCK_MONOTONIC), 64),
		/* Time in the kernel must be noticed at the very tick, to be put in its place. */
		.timer_interval = use_perf && period > NS_PER_MS ? NS_PER_MS : period,
	};

	int error = timer_start(alarm);
	if (error || !use_perf)
		return error;
	if (tid == own_thread_id())
		event_begin(alarm);
	else
		event_renew(alarm);
	return 0;
}

void cpu_alarm_stop(struct cpu_alarm *alarm)
{
	event_stop(alarm);
	syscall(SYS_timer_delete, alarm->timer);
}

static uint64_t tick_take(struct cpu_alarm *alarm)
{
	uint64_t user_time;
	uint64_t system_time = system_time_take(alarm, &user_time);

	/* An event's last signal can be lost, as when glibc has displaced the handler. */
	uint64_t patience = alarm->signals_left == 1 ? 0 : SILENCE_LIMIT;
	if (!alarm->event_has_fired &&
	    user_time - alarm->user_time > 2 * alarm->stride * alarm->period + patience)
		event_renew(alarm);
	if (alarm->event_has_fired)
		alarm->user_time = user_time;
	alarm->event_has_fired = false;
	return system_time;
}

/*
 * On a busy machine a thread can run between the ticks, so its exact clock counts. Only its first
 * sample stands for a whole interval: that makes up for the time after its last one.
 */
static uint64_t timer_take(struct cpu_alarm *alarm, uint64_t by_ticks)
{
	uint64_t exact = exact_time_take(alarm);
	bool is_first = !alarm->timer_has_sampled;

	alarm->timer_has_sampled = true;
	return is_first && by_ticks > exact ? by_ticks : exact;
}

uint64_t cpu_alarm_take(struct cpu_alarm *alarm, const siginfo_t *info)
{
	uint64_t period = alarm->event_period;

	if (info->si_code == SI_TIMER) {
		uint64_t passed = (1 + (uint64_t)info->si_overrun) * alarm->timer_interval;

		alarm->window += passed;
		return alarm->event ? tick_take(alarm) : timer_take(alarm, passed);
	}
	if (!alarm->event)
		return 0;
	alarm->event_has_fired = true;
	if (--alarm->signals_left == 0 || info->si_code == POLL_HUP)
		event_renew(alarm);
	return period;
}

void cpu_alarm_set_stride(struct cpu_alarm *alarm, unsigned int stride)
{
	alarm->stride = stride;
	if (alarm->event)
		event_renew(alarm);
}

void cpu_alarm_economise(struct cpu_alarm *alarm)
{
	struct rusage usage;

	if (alarm->window < SWITCH_WINDOW || syscall(SYS_getrusage, RUSAGE_THREAD, &usage) != 0)
		return;

	uint64_t time_per_switch = alarm->window / (uint64_t)(1 + usage.ru_nvcsw - alarm->switches);
	alarm->switches = usage.ru_nvcsw;
	alarm->window = 0;
	if (alarm->event && time_per_switch < TIME_PER_SWITCH_TO_REST) {
		alarm->is_resting = true;
		exact_time_take(alarm);
		event_stop(alarm);
	} else if (alarm->is_resting && time_per_switch > TIME_PER_SWITCH_TO_RESUME) {
		alarm->is_resting = false;
		system_time_take(alarm, &alarm->user_time);
		event_renew(alarm);
	}
}
