#include "agent/stack-ring.h"

#include "base/macro.h"

#define SLOTS 16
#define SMALLEST_SLOT ((size_t)8192)
#define LARGEST_SLOT ((size_t)32768)
#define SAMPLES_BEFORE_OPENING 32U
#define FAILURES_LIMIT 7

/* %rax to %rip, and %r8 to %r15, in the numbering of the kernel's asm/perf_regs.h. */
#define REGISTER_MASK 0xff01ff

struct sample_head {
	struct perf_event_header header;
	uint64_t abi; /* in a PERF_RECORD_LOST, the ID; then comes the count */
	uint64_t registers[REGISTER_COUNT];
	uint64_t stack_size; /* then so many bytes, then how many of them are real */
};

static size_t buffer_size(const struct stack_ring *ring)
{
	return SLOTS * ring->slot_size;
}

static bool ring_open(struct stack_ring *ring, pid_t tid, uint64_t period)
{
	struct perf_event_attr attributes = {
		/* A little off, so that it keeps step with neither program nor ticks. */
		.sample_period = period * RING_STRIDE / (RING_STRIDE - 1) + period / 97,
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = REGISTER_MASK,
		.sample_stack_user =
			(uint32_t)(ring->slot_size - sizeof(struct sample_head) - sizeof(uint64_t)),
		/* Nobody waits, and each wake-up costs an interrupt. */
		.watermark = 1,
		.wakeup_watermark = (uint32_t)buffer_size(ring),
	};
	int fd = perf_event_open_clock(&attributes, tid);

	if (fd < 0)
		return false;
	ring->mapping = perf_event_map(fd, buffer_size(ring));
	ring->weight = attributes.sample_period * (RING_STRIDE - 1) / RING_STRIDE;
	ring->next = 0;
	syscall(SYS_close, fd);
	return ring->mapping != NULL;
}

bool stack_ring_consider(struct stack_ring *ring, pid_t tid, uint64_t period, size_t stack_size)
{
	size_t largest = stack_size > ring->largest_stack ? stack_size : ring->largest_stack;

	ring->largest_stack = largest;
	if (++ring->samples_seen < SAMPLES_BEFORE_OPENING << ring->failures)
		return false;
	ring->samples_seen = 0;
	ring->largest_stack = 0;
	if (largest > LARGEST_SLOT - LARGEST_SLOT / 4)
		return false;
	if (ring->slot_size == 0)
		ring->slot_size = SMALLEST_SLOT;
	while (largest > ring->slot_size - ring->slot_size / 4)
		ring->slot_size *= 2;
	if (ring_open(ring, tid, period))
		return true;
	ring->failures += ring->failures < FAILURES_LIMIT;
	return false;
}

void stack_ring_close(struct stack_ring *ring, bool has_failed)
{
	perf_event_unmap(&ring->mapping, buffer_size(ring));
	if (!has_failed)
		return;
	ring->failures += ring->failures < FAILURES_LIMIT;
	if (ring->slot_size < LARGEST_SLOT)
		ring->slot_size *= 2;
}

static READS_ANY_MEMORY uint64_t word_at(const struct stack_copy *ring, uint64_t position)
{
	return ring->words[position / sizeof(uint64_t) & ring->index_mask];
}

static void read_stack(struct ring_sample *sample, uint64_t position, uint64_t end)
{
	static const uint8_t numbers[REGISTER_COUNT] = {
		0, 3, 2, 1, 4, 5, 6, 7, REGISTER_PC, 8, 9, 10, 11, 12, 13, 14, 15,
	};
	uint64_t at = position + offsetof(struct sample_head, registers);

	sample->registers.known = 0;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++, at += sizeof(uint64_t))
		registers_set(&sample->registers, numbers[i], word_at(&sample->stack, at));
	sample->stack.address = sample->registers.value[REGISTER_SP];
	sample->stack.size = word_at(&sample->stack, end - sizeof(uint64_t));
	sample->stack.first_index = (position + sizeof(struct sample_head)) / sizeof(uint64_t);
}

bool stack_ring_next(struct stack_ring *ring, struct ring_sample *sample)
{
	if (!ring->mapping)
		return false;

	uint64_t position = ring->next;
	__atomic_store_n(&ring->mapping->data_tail, position, __ATOMIC_RELEASE);
	if (position == __atomic_load_n(&ring->mapping->data_head, __ATOMIC_ACQUIRE))
		return false;

	sample->stack.words = (const uintptr_t *)((char *)ring->mapping + PERF_HEADER_SIZE);
	sample->stack.index_mask = buffer_size(ring) / sizeof(uint64_t) - 1;

	const union {
		uint64_t word;
		struct perf_event_header header;
	} first = { word_at(&sample->stack, position) };
	ring->next += first.header.size;
	sample->has_stack =
		first.header.type == PERF_RECORD_SAMPLE && first.header.size == ring->slot_size;
	sample->nanoseconds = first.header.type == PERF_RECORD_SAMPLE ? ring->weight : 0;
	if (first.header.type == PERF_RECORD_LOST)
		sample->nanoseconds =
			ring->weight *
			word_at(&sample->stack, position + offsetof(struct sample_head, registers));
	if (sample->has_stack)
		read_stack(sample, position, ring->next);
	return true;
}
