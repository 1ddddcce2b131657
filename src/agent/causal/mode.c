/* Starts the causal engine in a process, and sees threads in and out. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/causal/savings.h"
#include "agent/runtime-exports.h"
#include "agent/session.h"
#include "base/macro.h"

struct board *causal_board;

/* What a thread gets from its creator. */
struct inheritance {
	uint64_t delay;
	bool exempt;
};

_Static_assert(sizeof(struct inheritance) <= TASK_STATE_SIZE, "it is a task's state");

/* Remembers the last answer: the question takes a walk through the library's symbols. */
static bool is_runtime_routine(uintptr_t routine)
{
	static THREAD_LOCAL uintptr_t last_routine;
	static THREAD_LOCAL bool last_answer;

	if (routine != last_routine)
		last_answer = runtime_library_holds((const void *)routine);
	last_routine = routine;
	return last_answer;
}

static void task_creating(struct task *child)
{
	struct inheritance *inheritance = child->state;

	leg_end();
	delays_settle();
	leg_begin(child->routine);
	inheritance->delay = account.delay;
	inheritance->exempt =
		account.exempt || account.call_depth > 0 || is_runtime_routine(child->routine);
}

static void task_started(struct task *task)
{
	const struct inheritance *inheritance = task->state;

	if (!task->adopted && !account.open) {
		delays_open(task->parent ? inheritance->delay : board_delay(causal_board));
		account.exempt = inheritance->exempt;
	}
	sampler_add_task(task);
}

static void task_ending(UNUSED struct task *task)
{
	/* If it is still waiting, it has been cancelled, by a thread that had paid. */
	savings_flush();
	delays_wait_end((struct wait){ .delay = account.delay },
			account.activity != ACTIVITY_RUNNING);
}

static const struct task_observer task_observer = {
	.creating = task_creating,
	.started = task_started,
	.ending = task_ending,
	.ended = sampler_remove_task,
	.forgotten = sampler_forget_task,
};

static int board_map(void)
{
	char path[PATH_MAX + sizeof(BOARD_FILE)];

	snprintf(path, sizeof(path), "%s/" BOARD_FILE, session_folder());
	int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return -errno;

	void *board = mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	int error = board == MAP_FAILED ? -errno : 0;
	close(fd);
	if (!error)
		causal_board = board;
	return error;
}

static int causal_start(void)
{
	int error = board_map();
	if (error || (error = calls_start(false, &runtime_call_observer)))
		return error;

	int source = sampler_start(&(struct sampler_options){
		.period = causal_board->period,
		.source = causal_board->source,
		.for_good = true,
		.handler = hits_take_sample,
	});
	if (source < 0) {
		calls_stop();
		return source;
	}
	if (source == SAMPLER_TIMER)
		STORE(causal_board->timer_used, 1);
	tasks_start(&task_observer);
	waits_wrap();
	openmp_wrap();
	return 0;
}

static void causal_exiting(void)
{
	savings_flush();
	delays_settle();
	runtime_calls_exiting();
	STORE(causal_board->last_wake[CHANNEL_EXIT], board_time());
	STORE(causal_board->last_wake[CHANNEL_SIGNAL], board_time());
}

static void causal_forked(void)
{
	savings = (struct savings){ 0 };
	runtime_calls_forked();
	tasks_forked();
}

/* It is never attached, so it never stops. */
const struct mode causal_mode = {
	.name = "causal",
	.start = causal_start,
	.exiting = causal_exiting,
	.forked = causal_forked,
};
