/*
 * libgomp starts and ends a parallel region with futex calls of its own, which no wrapper sees. So
 * the region's body is wrapped instead. waits.c has OpenMP's barriers and locks.
 */
#include "agent/causal/savings.h"
#include "agent/imports.h"
#include "base/macro.h"

#define PARAMETERS void (*body)(void *), void *data, long a, long b, long c, long d, long e, long f
typedef void parallel_t(PARAMETERS);

struct region {
	void (*body)(void *);
	void *data;
	uint64_t delay; /* of the thread that wakes the team */
};

static void region_run(void *argument)
{
	const struct region *region = argument;

	delays_forgive(region->delay);
	leg_begin((uintptr_t)region->body);
	region->body(region->data);
	leg_end();
	delays_settle();
}

static void parallel(parallel_t *start, PARAMETERS)
{
	leg_end();
	delays_settle();

	struct region region = { body, data, account.delay };
	start(region_run, &region, a, b, c, d, e, f);
	if (account.call_depth == 0)
		delays_forgive(board_delay(causal_board));
	leg_begin((uintptr_t)body + 1);
}

#define WRAPPED(X)                                 \
	X(GOMP_parallel)                           \
	X(GOMP_parallel_sections)                  \
	X(GOMP_parallel_loop_static)               \
	X(GOMP_parallel_loop_dynamic)              \
	X(GOMP_parallel_loop_guided)               \
	X(GOMP_parallel_loop_runtime)              \
	X(GOMP_parallel_loop_nonmonotonic_dynamic) \
	X(GOMP_parallel_loop_nonmonotonic_guided)  \
	X(GOMP_parallel_loop_nonmonotonic_runtime) \
	X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

#define DEFINE_WRAPPER(name)                                         \
	static parallel_t *real_##name;                              \
	static void wrapped_##name(PARAMETERS)                       \
	{                                                            \
		parallel(real_##name, body, data, a, b, c, d, e, f); \
	}
WRAPPED(DEFINE_WRAPPER)

void openmp_wrap(void)
{
#define LIST_WRAPPER(name) { #name, (function_t)wrapped_##name, &real_##name },
	static const struct import imports[] = { WRAPPED(LIST_WRAPPER) };

	imports_wrap(imports, ARRAY_SIZE(imports));
}
