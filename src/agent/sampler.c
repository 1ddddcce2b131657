#include "agent/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "agent/cpu-alarm.h"
#include "agent/hidden-signal.h"
#include "agent/imports.h"
#include "agent/signal-stack.h"
#include "agent/stack-ring.h"
#include "agent/thread.h"
#include "base/macro.h"
#include "base/memory.h"
#include "unwind/context.h"

/* The program's own SA_ONSTACK handlers run on the signal stack too. */
#define SIGNAL_STACK_SIZE (512 * 1024)
#define WORK_STACK_SIZE (128 * 1024)
#define BUSY_POLL_NS 20000

/* Very deep stacks are sampled less often, or walking them could leave the thread no time at all.
 */
#define LEAST_TIME_PER_FRAME 250 /* nanoseconds, about ten times what a frame takes */

/* In task->slot while somebody is using what was there. */
#define SLOT_BUSY ((struct sampled_thread *)1)

/* One mapping, of which a few pages are ever touched. */
struct sampled_thread {
	char guard[SPACE_PAGE];
	char signal_stack[SIGNAL_STACK_SIZE];
	char work_stack[WORK_STACK_SIZE];

	struct cpu_alarm alarm;
	struct stack_ring ring;
	unsigned int loads; /* when the ring was last emptied */
	struct task *task;
	const siginfo_t *info;
	const ucontext_t *context;
	uint64_t owed; /* CPU time that the next sample stands for too */
	size_t last_depth;
	bool turn;
	struct unwinder unwinder;
	struct stack_frame frames[2]
				 [UNWIND_DEPTH_LIMIT]; /* by turns, this sample's and the last's */
};

static struct sampler_options settings;
static struct modules *modules;
static unsigned int loads;           /* of libraries */
static struct sampled_thread *spare; /* saves programs that start many threads a mapping for each */

void sampler_call_on_stack(struct sampled_thread *thread, void (*function)(struct sampled_thread *),
			   void *top);
__asm__(".pushsection .text\n"
	".type sampler_call_on_stack, @function\n"
	"sampler_call_on_stack:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	mov %rdx, %rsp\n"
	"	call *%rsi\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size sampler_call_on_stack, . - sampler_call_on_stack\n"
	".popsection\n");

static bool sample_unwind(struct sampled_thread *thread, const struct registers *registers,
			  const struct stack_copy *copy, struct sample *sample)
{
	struct stack_frame *frames = thread->frames[thread->turn];

	*sample = (struct sample){ .task = thread->task, .frames = frames };
	thread->unwinder.space.stack = copy;
	sample->truncated = !unwind(&thread->unwinder, *registers, frames, &sample->depth);
	return !sample->truncated;
}

static void sample_deliver(struct sampled_thread *thread, struct sample *sample,
			   uint64_t nanoseconds)
{
	const struct stack_frame *last = thread->frames[!thread->turn] + thread->last_depth;
	const struct stack_frame *frame = sample->frames + sample->depth;

	for (; sample->unchanged < sample->depth && sample->unchanged < thread->last_depth;
	     sample->unchanged++) {
		if ((--frame)->address != (--last)->address || frame->module != last->module)
			break;
	}
	sample->nanoseconds = nanoseconds;
	thread->last_depth = sample->depth;
	thread->turn = !thread->turn;
	settings.handler(sample);
}

static void ring_close(struct sampled_thread *thread, bool has_failed)
{
	stack_ring_close(&thread->ring, has_failed);
	cpu_alarm_set_stride(&thread->alarm, 1);
}

/* Returns the time of the samples that cannot be unwound, which goes to the stack as it is now. */
static uint64_t ring_drain(struct sampled_thread *thread)
{
	unsigned int loads_now = __atomic_load_n(&loads, __ATOMIC_RELAXED);
	uint64_t unplaced = 0;
	bool has_failed = false;
	struct ring_sample taken;
	struct sample sample;

	while (stack_ring_next(&thread->ring, &taken)) {
		/* A new library may lie where the sample's code was; or this handler was sampled.
		 */
		bool is_usable = taken.has_stack && loads_now == thread->loads &&
				 taken.stack.address - (uintptr_t)thread >= sizeof(*thread);

		if (is_usable && sample_unwind(thread, &taken.registers, &taken.stack, &sample)) {
			sample_deliver(thread, &sample, taken.nanoseconds);
			continue;
		}
		unplaced += taken.nanoseconds;
		has_failed |= is_usable;
	}
	thread->loads = loads_now;
	if (has_failed)
		ring_close(thread, true);
	return unplaced;
}

static void economise(struct sampled_thread *thread, const struct sample *sample)
{
	struct cpu_alarm *alarm = &thread->alarm;

	if (thread->info->si_code == SI_TIMER)
		cpu_alarm_economise(alarm);
	else if (alarm->event && !thread->ring.mapping && sample->depth > 0 &&
		 stack_ring_consider(&thread->ring, alarm->tid, alarm->period,
				     sample->truncated ? SIZE_MAX : thread->unwinder.stack_size))
		cpu_alarm_set_stride(alarm, RING_STRIDE);
	if (thread->ring.mapping && !alarm->event)
		ring_close(thread, false);
}

static void signal_serve(struct sampled_thread *thread)
{
	const struct registers registers = registers_from_context(thread->context);
	struct sample sample = { 0 };
	int saved_errno = errno;
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	thread_is_in_sampler = true;

	uint64_t nanoseconds = cpu_alarm_take(&thread->alarm, thread->info);
	nanoseconds += ring_drain(thread);
	thread->owed += nanoseconds;
	if (nanoseconds > 0 && thread->owed > thread->last_depth * LEAST_TIME_PER_FRAME) {
		sample_unwind(thread, &registers, NULL, &sample);
		sample_deliver(thread, &sample, thread->owed);
		thread->owed = 0;
	}
	if (settings.economical)
		economise(thread, &sample);

	thread_is_in_sampler = false;
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
}

static void last_samples_deliver(struct sampled_thread *thread)
{
	thread_is_in_sampler = true;
	ring_drain(thread);
	thread_is_in_sampler = false;
}

/* Null if the task is not sampled; SLOT_BUSY if somebody else has it. */
static struct sampled_thread *slot_take(struct task *task)
{
	struct sampled_thread *thread = __atomic_load_n(&task->slot, __ATOMIC_RELAXED);

	while (thread && thread != SLOT_BUSY &&
	       !__atomic_compare_exchange_n(&task->slot, &thread, SLOT_BUSY, true, __ATOMIC_ACQUIRE,
					    __ATOMIC_RELAXED))
		;
	return thread;
}

static void slot_put(struct task *task, struct sampled_thread *thread)
{
	__atomic_store_n(&task->slot, thread, __ATOMIC_RELEASE);
}

static void on_signal(const siginfo_t *info, const ucontext_t *context)
{
	struct task *task = task_self();
	struct sampled_thread *thread = task ? slot_take(task) : NULL;

	if (!thread || thread == SLOT_BUSY)
		return;
	thread->info = info;
	thread->context = context;
	sampler_call_on_stack(thread, signal_serve, thread->work_stack + WORK_STACK_SIZE);
	slot_put(task, thread);
}

static struct sampled_thread *thread_new(struct task *task)
{
	struct sampled_thread *thread = spare ? spare : memory_map(sizeof(*thread));

	if (!thread)
		return NULL;
	if (thread != spare)
		mprotect(thread->guard, sizeof(thread->guard), PROT_NONE);
	spare = NULL;
	thread->task = task;
	thread->ring = (struct stack_ring){ 0 };
	thread->owed = 0;
	thread->last_depth = 0;
	thread->unwinder.modules = modules;
	return thread;
}

static void thread_free(struct sampled_thread *thread)
{
	if (!signal_stack_take_back(thread->signal_stack))
		return;
	if (spare)
		munmap(thread, sizeof(*thread));
	else
		spare = thread;
}

void sampler_add_task(struct task *task)
{
	struct sampled_thread *thread = task->sampled ? thread_new(task) : NULL;

	if (!thread) {
		if (task->sampled)
			session_fail(ENOMEM);
		return;
	}
	/* Only the thread itself could take it back, and waking it for that would cause an EINTR.
	 */
	if (settings.for_good && !task->adopted)
		signal_stack_lend(thread->signal_stack, sizeof(thread->signal_stack));

	int error = cpu_alarm_start(&thread->alarm, task->tid, settings.period,
				    settings.source == SAMPLER_PERF);
	if (!error) {
		slot_put(task, thread);
		return;
	}
	/* An adopted thread may have ended since it was found. */
	if (!task->adopted || error != -EINVAL)
		session_fail(-error);
	thread_free(thread);
}

void sampler_remove_task(struct task *task)
{
	struct sampled_thread *thread;

	while ((thread = slot_take(task)) == SLOT_BUSY)
		nanosleep(&(struct timespec){ .tv_nsec = BUSY_POLL_NS }, NULL);
	if (!thread)
		return;
	if (thread->ring.mapping && task == task_self())
		sampler_call_on_stack(thread, last_samples_deliver,
				      thread->work_stack + WORK_STACK_SIZE);
	stack_ring_close(&thread->ring, false);
	cpu_alarm_stop(&thread->alarm);
	thread_free(thread);
	slot_put(task, NULL);
}

/* A child inherits neither timers nor the mappings of events. */
void sampler_forget_task(struct task *task)
{
	struct sampled_thread *thread = slot_take(task);

	if (thread && thread != SLOT_BUSY)
		thread_free(thread);
	slot_put(task, NULL);
}

static void count_load(UNUSED struct library *library)
{
	__atomic_add_fetch(&loads, 1, __ATOMIC_RELAXED);
}

int sampler_start(const struct sampler_options *options)
{
	int perf_error = options->source == SAMPLER_TIMER ? -EPERM : cpu_alarm_probe_perf();

	if (perf_error && options->source == SAMPLER_PERF)
		return perf_error;
	modules = modules_new();
	if (!modules)
		return -ENOMEM;
	settings = *options;
	settings.source = perf_error ? SAMPLER_TIMER : SAMPLER_PERF;
	hidden_signal_take(on_signal, options->for_good);
	if (options->for_good)
		signal_stacks_start();
	if (options->economical)
		imports_watch(count_load);
	return (int)settings.source;
}

void sampler_stop(void)
{
	hidden_signal_give_back();
	modules_free(modules);
	modules = NULL;
	if (spare)
		munmap(spare, sizeof(*spare));
	spare = NULL;
}
