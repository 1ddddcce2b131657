/* Each sample: is it in the selected code? Is the thread in debt? rocreg also gets to see it. */
#include "agent/causal/savings.h"
#include "base/macro.h"

#define MODULES_CACHED 4096

struct binary {
	uint16_t slot;
	bool listed; /* the board had room for it */
	bool known : 1, is_openmp : 1;
} __attribute__((aligned(4)));

static struct binary binary_describe(const struct module *module)
{
	const char *name = path_basename(module->path);
	char build[2 * sizeof(module->build_id) + 2], *end = build;

	for (size_t i = 0; i < module->build_id_size; i++) {
		*end++ = "0123456789abcdef"[module->build_id[i] >> 4];
		*end++ = "0123456789abcdef"[module->build_id[i] & 15];
	}
	stpcpy(end, " ");

	int slot = names_find(causal_board->binaries, BOARD_BINARIES, build, module->path);
	if (slot < 0)
		limit_passed(LIMIT_BINARIES);
	return (struct binary){
		.slot = (uint16_t)slot,
		.listed = slot >= 0,
		.known = true,
		.is_openmp = starts_with(name, "libgomp") || starts_with(name, "libomp.") ||
			     starts_with(name, "libomp-") || starts_with(name, "libiomp5"),
	};
}

static struct binary binary_of(const struct module *module)
{
	static struct binary cache[MODULES_CACHED];
	struct binary binary;

	if (module->id >= MODULES_CACHED)
		return binary_describe(module);
	__atomic_load(&cache[module->id], &binary, __ATOMIC_RELAXED);
	if (!binary.known) {
		binary = binary_describe(module);
		__atomic_store(&cache[module->id], &binary, __ATOMIC_RELAXED);
	}
	return binary;
}

/* OpenMP runtimes wait by spinning, in their own code or in sched_yield. */
static bool is_openmp_wait(const struct sample *sample)
{
	const struct stack_frame *frames = sample->frames;

	return (sample->depth > 0 && binary_of(frames[0].module).is_openmp) ||
	       (sample->depth > 1 && binary_of(frames[1].module).is_openmp &&
		starts_with(path_basename(frames[0].module->path), "libc"));
}

static bool is_selected(uint64_t place, uint32_t range_count)
{
	const struct board_range *ranges = causal_board->ranges;
	size_t low = 0, high = range_count < BOARD_RANGES ? range_count : BOARD_RANGES;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (place < LOAD(ranges[middle].start))
			high = middle;
		else if (place >= LOAD(ranges[middle].end))
			low = middle + 1;
		else
			return true;
	}
	return false;
}

/* Returns whether any frame is in the selected code. */
static bool sample_post(const struct sample *sample, uint32_t range_count)
{
	uint64_t number = ADD(causal_board->samples_posted, 1);
	struct board_sample *posted = &causal_board->samples[number % BOARD_SAMPLES];
	uint64_t microseconds = sample->nanoseconds / 1000, previous = 0;
	uint16_t depth = 0;
	bool hit = false;

	STORE(posted->turn, 0);
	for (size_t i = 0; i < sample->depth; i++) {
		const struct stack_frame *frame = &sample->frames[i];
		struct binary binary = binary_of(frame->module);
		uint64_t place = PLACE(binary.slot, frame->address - frame->module->bias);

		/*
		 * A parallel region is no part of its callers: only one thread of the team has
		 * their frames, and GCC gives the call that starts it the line of whatever came
		 * before.
		 */
		if (binary.is_openmp)
			break;
		if (!binary.listed || place == previous)
			continue;
		if (LOAD(causal_board->binaries[binary.slot].flag))
			delays_join();
		if (depth < BOARD_DEPTH)
			STORE(posted->places[depth++], place);
		else
			limit_passed(LIMIT_DEPTH);
		hit = hit || is_selected(place, range_count);
		previous = place;
	}
	STORE(posted->tid, (uint32_t)sample->task->tid);
	STORE(posted->microseconds,
	      microseconds < UINT16_MAX ? (uint16_t)microseconds : UINT16_MAX);
	STORE(posted->depth, depth);
	STORE(posted->turn, number + 1);
	return hit;
}

void hits_take_sample(const struct sample *sample)
{
	union board_setting setting = { .word = LOAD(causal_board->setting.word) };
	enum activity activity = account.activity;

	board_notice_progress(causal_board);
	if (activity == ACTIVITY_PAYING || activity == ACTIVITY_SPINNING || account.awaits_device)
		return;
	if (is_openmp_wait(sample)) {
		delays_forgive(board_delay(causal_board));
		return;
	}

	uint64_t hit = sample_post(sample, setting.range_count) ? sample->nanoseconds : 0;
	if (activity == ACTIVITY_RUNNING && account.call_depth == 0) {
		savings_sample(setting, hit);
		delays_pay();
	} else if (hit) {
		delays_save(hit * setting.percent / 100);
	}
}
