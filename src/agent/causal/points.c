/* Progress points, from rocreg/progress.h, from coz.h and from ROCTx. */
#include <ctype.h>
#include <string.h>

#include <rocreg/progress.h>

#include "agent/causal/savings.h"
#include "base/hash.h"
#include "base/macro.h"

#define NAME_LIMIT 512
#define PUSH_LIMIT 32
#define OPEN_RANGES 4096
#define OPEN_RANGE_PROBES 64

/* The values that coz.h passes. */
enum {
	COZ_THROUGHPUT = 1,
	COZ_BEGIN = 2,
	COZ_END = 3,
};

EXPORT void rocreg_progress_event(int event, const char *name, void **site);
EXPORT struct board_counter *_coz_get_counter(int type, const char *name);
EXPORT void _coz_add_delays(void);
EXPORT void _coz_pre_block(void);
EXPORT void _coz_post_block(int woken);

/* Stands for any point that the board has no room for. */
static struct board_point nowhere;

static THREAD_LOCAL struct wait own_wait_begun;
static THREAD_LOCAL uint16_t pushed[PUSH_LIMIT];
static THREAD_LOCAL uint32_t push_depth;

/* ROCTx ranges between start and stop: the ID above the low 16 bits, and a handle in them. */
static uint64_t open_ranges[OPEN_RANGES];

/* A handle is a point's slot plus 1, or 0. */
static uint16_t point_find(enum point_kind kind, const char *name)
{
	int slot = names_find(causal_board->point_names, BOARD_POINTS,
			      (const char[]){ (char)kind, '\0' }, name ? name : "");

	delays_join();
	if (slot < 0)
		STORE(causal_board->points_refused, 1);
	return (uint16_t)(slot + 1);
}

static struct board_point *point_of(uint16_t handle)
{
	return handle ? &causal_board->points[handle - 1] : &nowhere;
}

static void point_visit(struct board_point *point, int event)
{
	leg_end();
	delays_settle();
	if (event != ROCREG_EVENT_PROGRESS) {
		uint64_t stamp = FLIGHT_STAMP(board_time() - account.delay);

		ADD(point->stamps, event == ROCREG_EVENT_BEGIN ? stamp : -stamp);
	}
	if (event == ROCREG_EVENT_BEGIN)
		ADD(point->arrivals.count, 1);
	else
		ADD(point->departures.count, 1);
	board_notice_progress(causal_board);
	leg_begin((uintptr_t)point + (uintptr_t)event);
}

void _coz_add_delays(void)
{
	if (!causal_board)
		return;
	leg_end();
	delays_settle();
	leg_begin((uintptr_t)__builtin_return_address(0));
}

void _coz_pre_block(void)
{
	if (!causal_board)
		return;
	leg_end();
	own_wait_begun = delays_wait_begin(ACTIVITY_SPINNING);
}

void _coz_post_block(int woken)
{
	if (!causal_board)
		return;
	delays_wait_end(own_wait_begun, woken);
	leg_begin((uintptr_t)__builtin_return_address(0));
}

struct board_counter *_coz_get_counter(int type, const char *name)
{
	if (!causal_board || type < COZ_THROUGHPUT || type > COZ_END)
		return NULL;

	struct board_point *point = point_of(
		point_find(type == COZ_THROUGHPUT ? POINT_THROUGHPUT : POINT_COZ_LATENCY, name));
	return type == COZ_BEGIN ? &point->arrivals : &point->departures;
}

void rocreg_progress_event(int event, const char *name, void **site)
{
	if (event == ROCREG_EVENT_BEFORE_WAKE) {
		_coz_add_delays();
	} else if (event == ROCREG_EVENT_BEFORE_WAIT) {
		_coz_pre_block();
	} else if (event == ROCREG_EVENT_AFTER_WAIT) {
		_coz_post_block(true);
	} else if (causal_board && event >= ROCREG_EVENT_PROGRESS && event <= ROCREG_EVENT_END) {
		enum point_kind kind =
			event == ROCREG_EVENT_PROGRESS ? POINT_THROUGHPUT : POINT_LATENCY;

		if (!LOAD(*site))
			STORE(*site, (void *)point_of(point_find(kind, name)));
		point_visit(LOAD(*site), event);
	}
}

/* "step 1", "step 2" and so on are all visits to "step #". "conv1" keeps its digit. */
static uint16_t point_for_message(enum point_kind kind, const char *message)
{
	char name[NAME_LIMIT];
	size_t length = 0;

	for (const char *at = message; *at && length < sizeof(name) - 1;) {
		bool starts_word = at == message || strchr(" #=:/([", at[-1]);
		size_t digits = starts_word ? strspn(at, "0123456789") : 0;

		if (digits == 0 || isalpha((unsigned char)at[digits])) {
			name[length++] = *at++;
			continue;
		}
		if (at == message || at[-1] != '#')
			name[length++] = '#';
		at += digits;
	}
	name[length] = '\0';
	return point_find(kind, name);
}

static void range_push(const char *message)
{
	if (push_depth++ >= PUSH_LIMIT)
		return;
	pushed[push_depth - 1] = point_for_message(POINT_LATENCY, message);
	point_visit(point_of(pushed[push_depth - 1]), ROCREG_EVENT_BEGIN);
}

static void range_pop(void)
{
	if (push_depth > 0 && --push_depth < PUSH_LIMIT)
		point_visit(point_of(pushed[push_depth]), ROCREG_EVENT_END);
}

/* IDs may be counts or addresses. */
static uint64_t *open_range_slot(uint64_t id, size_t probe)
{
	return &open_ranges[(hash_word(id, 24) + probe) % OPEN_RANGES];
}

static void range_start(const char *message, uint64_t id)
{
	uint16_t handle = point_for_message(POINT_LATENCY, message);

	for (size_t probe = 0; handle && probe < OPEN_RANGE_PROBES; probe++) {
		if (SWAP_IF(*open_range_slot(id, probe), &(uint64_t){ 0 }, id << 16 | handle)) {
			point_visit(point_of(handle), ROCREG_EVENT_BEGIN);
			return;
		}
	}
	STORE(causal_board->points_refused, 1);
}

static void range_stop(uint64_t id)
{
	for (size_t probe = 0; probe < OPEN_RANGE_PROBES; probe++) {
		uint64_t *slot = open_range_slot(id, probe);
		uint64_t range = LOAD(*slot);

		if (range && (range ^ id << 16) <= UINT16_MAX && SWAP_IF(*slot, &range, 0)) {
			point_visit(point_of((uint16_t)range), ROCREG_EVENT_END);
			return;
		}
	}
}

void points_mark(enum marker marker, const char *message, uint64_t range)
{
	if (marker == MARKER_MARK)
		point_visit(point_of(point_for_message(POINT_THROUGHPUT, message)),
			    ROCREG_EVENT_PROGRESS);
	else if (marker == MARKER_PUSH)
		range_push(message);
	else if (marker == MARKER_POP)
		range_pop();
	else if (marker == MARKER_START)
		range_start(message, range);
	else if (marker == MARKER_STOP)
		range_stop(range);
}
