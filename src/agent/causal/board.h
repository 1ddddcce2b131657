/*
 * The board is a file in the recording's folder, mapped by rocreg and by every profiled process.
 * rocreg posts one experiment at a time; the agents keep one delay count for all their threads, and
 * post samples and progress. It lasts for one rocreg command, so its layout needs no version.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "agent/format.h"

#define BOARD_FILE "board"

#define BOARD_BINARIES 2048
#define BOARD_CALLS 4096
#define BOARD_POINTS 1024
#define BOARD_TEXT (1024 * 1024)
#define BOARD_RANGES 16384
#define BOARD_RAMPS 256
#define BOARD_SAMPLES 1024
#define BOARD_DEPTH 126
#define PUSH_LIMIT 32 /* ROCTx ranges in a thread */

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)
#define STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)
#define ADD(word, value) __atomic_fetch_add(&(word), value, __ATOMIC_ACQ_REL)
#define SWAP_IF(word, expected, value)                                                 \
	__atomic_compare_exchange_n(&(word), expected, value, false, __ATOMIC_ACQ_REL, \
				    __ATOMIC_ACQUIRE)
#define OWN_CACHE_LINE __attribute__((aligned(64)))

/* A place is an address that means the same in every process: a binary, and where in its file. */
#define PLACE_BITS 48
#define PLACE(binary, address) \
	((uint64_t)(binary) << PLACE_BITS | ((address) & ((1ULL << PLACE_BITS) - 1)))
#define PLACE_BINARY(place) ((place) >> PLACE_BITS)
#define PLACE_ADDRESS(place) ((place) & ((1ULL << PLACE_BITS) - 1))

/* One slot of a hash table that only grows. */
struct board_name {
	uint64_t hash; /* 0: free */
	uint32_t text; /* an offset into board.text; 0 until it is written */
	uint32_t flag;
};

struct board_range {
	uint64_t start, end; /* places */
};

/* It is one word, so that nobody sees half of an experiment. */
union board_setting {
	uint64_t word;
	struct {
		uint8_t number; /* of the experiment; it wraps around */
		uint8_t percent;
		uint16_t call; /* the selected runtime call's slot plus 1, or 0 */
		uint32_t range_count;
	};
};

/* Programs built with coz.h add to `count` themselves. */
struct board_counter {
	uint64_t count;
	uint64_t unused;
};

/*
 * For latency, each arrival adds its time stamp to `stamps` and each departure takes its own away.
 * The low bits, which the stamps leave free, then count the requests that are in flight.
 */
#define FLIGHT_BITS 20
#define FLIGHT_STAMP(virtual_time) ((uint64_t)(virtual_time) << FLIGHT_BITS | 1)

struct board_point {
	struct board_counter arrivals, departures; /* a throughput point has departures alone */
	uint64_t stamps;
} OWN_CACHE_LINE;

struct board_tally {
	uint64_t arrivals, departures, stamps;
};

/* All counts at the moment of a visit, so that an experiment spans whole visits. */
struct board_mark {
	uint64_t time, delay;
	struct board_tally points[BOARD_POINTS];
};

enum {
	WATCH_NOTHING = 0, /* values from 1 are a point's slot plus 1 */
	WATCH_MARKING = -1,
	WATCH_MARKED = -2,
};

struct board_sample {
	uint64_t turn; /* its number plus 1, once it is whole */
	uint32_t tid;
	uint16_t microseconds;
	uint16_t depth;
	uint64_t places[BOARD_DEPTH]; /* innermost first */
};

#define CHANNELS_OF_A_KIND 256

/* The ways of waking a thread that the sleeper cannot tell from the outside world's. */
enum channel {
	CHANNEL_NONE = -1,
	CHANNEL_SIGNAL,
	CHANNEL_EXIT,       /* which closes a process's descriptors */
	CHANNEL_DESCRIPTOR, /* any of those that follow */
	CHANNEL_SOCKET,     /* nothing cheap tells which two are a pair */
	CHANNEL_FIRST_PIPE,
	CHANNEL_FIRST_EVENT = CHANNEL_FIRST_PIPE + CHANNELS_OF_A_KIND,
	CHANNEL_COUNT = CHANNEL_FIRST_EVENT + CHANNELS_OF_A_KIND,
};

enum board_limit {
	LIMIT_POINTS,
	LIMIT_PUSHES,
	LIMIT_DEPTH,
	LIMIT_BINARIES,
	LIMIT_CALLS,
	LIMIT_COUNT,
};

/* Times and delays are in nanoseconds. Virtual time is the real time less the delay. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps writers apart. */
struct board {
	uint64_t period; /* of sampling */
	uint32_t source; /* a sampler_source: what rocreg asks for */
	uint32_t timer_used;
	uint32_t limits_passed[LIMIT_COUNT]; /* flags */
	uint32_t text_used;
	uint64_t blind_waits; /* waits that found the device done, though time had been saved */

	union board_setting setting OWN_CACHE_LINE;
	uint64_t delay;    /* what every thread must have been held back by */
	uint64_t forgiven; /* no thread need make up for the delay below this */
	int32_t watch;
	uint32_t ramps_used;
	uint64_t watched_count;

	uint64_t last_wake[CHANNEL_COUNT] OWN_CACHE_LINE;
	uint64_t collective_delay; /* that of the thread that last entered an RCCL collective */
	uint64_t samples_posted OWN_CACHE_LINE;

	uint64_t ramps[BOARD_RAMPS] OWN_CACHE_LINE;
	struct board_range ranges[BOARD_RANGES]; /* the selected code, in order */
	struct board_mark mark;

	/* "BUILD-ID PATH". The flag, from rocreg, says that it has candidates. */
	struct board_name binaries[BOARD_BINARIES];
	struct board_name calls[BOARD_CALLS];
	uint64_t call_time[BOARD_CALLS];
	struct board_name point_names[BOARD_POINTS]; /* the first letter is a point_kind */
	struct board_point points[BOARD_POINTS];
	struct board_sample samples[BOARD_SAMPLES];
	char text[BOARD_TEXT];
};

enum point_kind {
	POINT_THROUGHPUT = 'T',
	POINT_LATENCY = 'L',
	POINT_COZ_LATENCY = 'C', /* has no stamps, so rocreg must poll it */
};

static inline uint64_t board_time(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/*
 * While a thread is inside the selected runtime call, the delay grows with the clock. Its ramp is
 * the value that this line has at time 0, with the experiment's number in the lowest byte.
 */
static inline uint64_t ramp_rise(union board_setting setting, uint64_t time)
{
	return time / 100 * setting.percent;
}

static inline uint64_t ramp_at(uint64_t ramp, union board_setting setting, uint64_t time)
{
	return (ramp & ~0xffULL) + ramp_rise(setting, time);
}

static inline uint64_t board_delay_with_ramps(struct board *board, union board_setting setting)
{
	uint64_t time = board_time(), delay = 0;

	for (uint32_t i = 0, used = LOAD(board->ramps_used); i < used && i < BOARD_RAMPS; i++) {
		uint64_t ramp = LOAD(board->ramps[i]);

		if (ramp && (uint8_t)ramp == setting.number &&
		    (int64_t)(ramp_at(ramp, setting, time) - delay) > 0)
			delay = ramp_at(ramp, setting, time);
	}

	/* Last, as a ramp is added to this before it is taken down. */
	uint64_t posted = LOAD(board->delay);
	return posted > delay ? posted : delay;
}

static inline uint64_t board_delay(struct board *board)
{
	union board_setting setting = { .word = LOAD(board->setting.word) };

	return setting.call ? board_delay_with_ramps(board, setting) : LOAD(board->delay);
}

static inline void board_raise_delay(struct board *board, uint64_t delay)
{
	uint64_t old = LOAD(board->delay);

	while (old < delay && !SWAP_IF(board->delay, &old, delay))
		;
}

static inline void board_take_mark(struct board *board)
{
	STORE(board->mark.time, board_time());
	STORE(board->mark.delay, board_delay(board));
	for (size_t i = 0; i < BOARD_POINTS; i++) {
		struct board_tally *tally = &board->mark.points[i];

		if (!LOAD(board->point_names[i].hash))
			continue;
		STORE(tally->departures, LOAD(board->points[i].departures.count));
		STORE(tally->arrivals, LOAD(board->points[i].arrivals.count));
		STORE(tally->stamps, LOAD(board->points[i].stamps));
	}
	STORE(board->watch, WATCH_MARKED);
}

/* Whoever first sees that the watched point has been visited takes the mark. */
static inline void board_notice_progress(struct board *board)
{
	int32_t watch = LOAD(board->watch);

	if (watch > 0 && watch <= BOARD_POINTS &&
	    LOAD(board->points[watch - 1].departures.count) != LOAD(board->watched_count) &&
	    SWAP_IF(board->watch, &watch, WATCH_MARKING))
		board_take_mark(board);
}
