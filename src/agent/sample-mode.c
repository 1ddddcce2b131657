/* Records the stacks of threads that run. For wall time, rocreg looks at the others from outside.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/record.h"
#include "agent/sample-format.h"
#include "agent/sampler.h"
#include "agent/session.h"
#include "base/macro.h"
#include "base/spare-descriptor.h"

#define SHORTEST_PERIOD 100000

static bool uses_timers, counts_wall_time;

/* For each module, the last session that has recorded it. */
static uint32_t recorded_in[MODULE_LIMIT];

static void module_record(const struct module *module)
{
	uint32_t session = session_number();
	struct record_draft draft;

	if (__atomic_load_n(&recorded_in[module->id], __ATOMIC_ACQUIRE) == session)
		return;

	size_t path_size = strlen(module->path) + 1;
	struct module_record *record = record_begin(&draft, sizeof(*record) + path_size);
	if (!record)
		return;
	record->id = module->id;
	record->build_id_size = module->build_id_size;
	memcpy(record->build_id, module->build_id, sizeof(record->build_id));
	memcpy(record + 1, module->path, path_size);
	record_commit(&draft, RECORD_SAMPLE_MODULE, sizeof(*record) + path_size);
	__atomic_store_n(&recorded_in[module->id], session, __ATOMIC_RELEASE);
}

static void sample_record(const struct sample *sample)
{
	size_t count = sample->depth - sample->unchanged;
	size_t size = sizeof(struct stack_record) + count * sizeof(uint64_t);
	struct record_draft draft;

	for (size_t i = 0; i < count; i++)
		module_record(sample->frames[i].module);

	struct stack_record *record = record_begin(&draft, size);
	if (!record)
		return;
	record->nanoseconds = sample->nanoseconds;
	record->unchanged = (uint32_t)sample->unchanged;
	record->truncated = sample->truncated;
	for (size_t i = 0; i < count; i++) {
		const struct stack_frame *frame = &sample->frames[count - 1 - i];

		record->frames[i] = (uint64_t)frame->module->id << FRAME_ADDRESS_BITS |
				    ((frame->address - frame->module->bias) & FRAME_ADDRESS_MASK);
	}
	record_commit(&draft, RECORD_SAMPLE_STACK, size);
}

static int arrival_append(UNUSED void *data)
{
	const struct stream_header *process = session_stream_template();
	char path[PATH_MAX + sizeof(ARRIVALS_FILE)];
	struct stat namespace = { 0 };

	stat("/proc/self/ns/pid", &namespace);
	snprintf(path, sizeof(path), "%s/" ARRIVALS_FILE, session_folder());

	const struct arrival arrival = { process->process_started, namespace.st_ino, process->pid };
	int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	int error = fd < 0 || write(fd, &arrival, sizeof(arrival)) != sizeof(arrival) ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return error;
}

static void process_introduce(void)
{
	struct record_draft draft;
	int cancel_state;

	/* Where this fails, as under a limit on file sizes, a write could raise SIGXFSZ. */
	if (!record_begin(&draft, 0))
		return;
	if (uses_timers)
		record_commit(&draft, RECORD_SAMPLE_TIMERS, 0);
	else
		record_discard(&draft);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (counts_wall_time)
		session_fail(-with_spare_descriptor(arrival_append, NULL));
	pthread_setcancelstate(cancel_state, NULL);
}

static void task_started(struct task *task)
{
	/* The thread that attaches us is none of the program's. */
	if (!session_is_inherited() && !task->adopted && !task->parent)
		task->sampled = false;
	if (!task->sampled)
		record_write(RECORD_SAMPLE_LEFT_OUT, NULL, 0);
	sampler_add_task(task);
}

static int sample_start(void)
{
	static const struct task_observer observer = {
		.started = task_started,
		.ended = sampler_remove_task,
		.forgotten = sampler_forget_task,
	};
	const char *period = secure_getenv(ENV_SAMPLE_PERIOD);
	const struct sampler_options options = {
		.period = period ? strtoull(period, NULL, 10) : 0,
		.source = session_flag(ENV_SAMPLE_TIMERS) ? SAMPLER_TIMER : SAMPLER_AUTO,
		.for_good = session_is_inherited(),
		.economical = true,
		.handler = sample_record,
	};
	int source = options.period < SHORTEST_PERIOD ? -EINVAL : sampler_start(&options);

	if (source < 0)
		return source;
	uses_timers = source == SAMPLER_TIMER;
	counts_wall_time = session_flag(ENV_SAMPLE_WALL);
	process_introduce();
	tasks_start(&observer);
	return 0;
}

static void sample_stop(void)
{
	tasks_stop();
	sampler_stop();
}

static void sample_forked(void)
{
	process_introduce();
	tasks_forked();
}

const struct mode sample_mode = {
	.name = "sample",
	.start = sample_start,
	.stop = sample_stop,
	.forked = sample_forked,
};
