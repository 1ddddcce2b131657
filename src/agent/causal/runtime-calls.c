/*
 * Runtime calls as candidates, and as waits. A device cannot be held back, so a thread pays nothing
 * inside a call, and works out afterwards when the call would have returned.
 */
#include <fnmatch.h>

#include "agent/causal/savings.h"
#include "base/macro.h"

/* A wait that returns sooner found the device done. */
#define REAL_WAIT_NS 30000
/* Short calls add up to this before they touch memory that all threads share. */
#define TIME_BATCH_NS 100000

enum role {
	ROLE_NONE,
	ROLE_SUBMIT,      /* gives the device work */
	ROLE_COLLECTIVE,  /* likewise, work that needs every rank */
	ROLE_COPY,        /* waits for this thread's work, then does its own */
	ROLE_WAIT,        /* waits for the device */
	ROLE_SIGNAL_WAIT, /* waits for the device or for another thread */
};

/* The first match counts. */
static const struct {
	const char *pattern;
	enum role role;
} roles[] = {
	{ "hip*Synchronize*", ROLE_WAIT },        { "hsa_*signal*_wait_*", ROLE_SIGNAL_WAIT },
	{ "*hip*Launch*", ROLE_SUBMIT },          { "hip*Mem[cs][pe][yt]*Async*", ROLE_SUBMIT },
	{ "hipMemPrefetchAsync*", ROLE_SUBMIT },  { "hipMemcpy*", ROLE_COPY },
	{ "hipDrvMemcpy*", ROLE_COPY },           { "hsa_amd_memory_async_copy*", ROLE_SUBMIT },
	{ "hsa_signal_store_*", ROLE_SUBMIT },    { "hsa_signal_add_*", ROLE_SUBMIT },
	{ "hsa_signal_subtract_*", ROLE_SUBMIT }, { "hsa_signal_exchange_*", ROLE_SUBMIT },
	{ "hsa_signal_cas_*", ROLE_SUBMIT },      { "ncclAll*", ROLE_COLLECTIVE },
	{ "ncclReduce*", ROLE_COLLECTIVE },       { "ncclB*cast", ROLE_COLLECTIVE },
	{ "ncclGather", ROLE_COLLECTIVE },        { "ncclScatter", ROLE_COLLECTIVE },
	{ "ncclSend", ROLE_COLLECTIVE },          { "ncclRecv", ROLE_COLLECTIVE },
};

/* A tag is the role above the call's slot plus 1. */
#define TAG_CALL(tag) ((tag)&0xffff)
#define TAG_ROLE(tag) ((enum role)((tag) >> 16))

static THREAD_LOCAL struct {
	uint64_t time_unposted;
	uint64_t submit_delay; /* this thread's delay when it last gave the device work */
	uint64_t submits_awaited;
	enum role submitted; /* what it has submitted since its last wait, if anything */

	uint32_t selected_depth; /* that of the selected call, while it is in one */
	union board_setting setting;
	uint64_t ramp;
	int ramp_slot;
} self;

static uint64_t process_submits, process_submit_delay;
static uint64_t own_ramps[BOARD_RAMPS];

static uint32_t call_wanted(const char *runtime, const char *function)
{
	enum role role = ROLE_NONE;

	if (streq(runtime, "roctx"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(roles) && role == ROLE_NONE; i++) {
		if (fnmatch(roles[i].pattern, function, 0) == 0)
			role = roles[i].role;
	}

	int slot = names_find(causal_board->calls, BOARD_CALLS, "", function);

	if (slot < 0)
		limit_passed(LIMIT_CALLS);
	return (uint32_t)role << 16 | (uint32_t)(slot + 1);
}

static void ramp_put_up(union board_setting setting, uint64_t time)
{
	delays_save(0);
	self.selected_depth = account.call_depth;
	self.setting = setting;
	self.ramp = ((account.delay - ramp_rise(setting, time)) & ~0xffULL) | setting.number;

	/* Without a free slot, the others learn of the delay when the call returns. */
	for (self.ramp_slot = 0; self.ramp_slot < BOARD_RAMPS; self.ramp_slot++) {
		uint32_t used = LOAD(causal_board->ramps_used);

		if (!SWAP_IF(causal_board->ramps[self.ramp_slot], &(uint64_t){ 0 }, self.ramp))
			continue;
		STORE(own_ramps[self.ramp_slot], self.ramp);
		while (used <= (uint32_t)self.ramp_slot &&
		       !SWAP_IF(causal_board->ramps_used, &used, (uint32_t)self.ramp_slot + 1))
			;
		return;
	}
}

static void ramp_free(int slot, uint64_t ramp)
{
	STORE(own_ramps[slot], 0);
	SWAP_IF(causal_board->ramps[slot], &ramp, 0);
}

static void ramp_take_down(uint64_t time)
{
	int64_t saved = (int64_t)(ramp_at(self.ramp, self.setting, time) - account.delay);

	if (saved > 0 && LOAD(causal_board->setting.word) == self.setting.word)
		delays_save((uint64_t)saved);
	if (self.ramp_slot < BOARD_RAMPS)
		ramp_free(self.ramp_slot, self.ramp);
	self.selected_depth = 0;
}

static void submit_note(enum role role)
{
	self.submit_delay = account.delay;
	if (self.submitted != ROLE_COLLECTIVE)
		self.submitted = role;
	STORE(process_submit_delay, account.delay);
	ADD(process_submits, 1);
	if (role == ROLE_COLLECTIVE)
		STORE(causal_board->collective_delay, account.delay);
}

/* The delay at which the awaited work was submitted. It has had no more since. */
static uint64_t awaited_delay(enum role role)
{
	bool any_pending = LOAD(process_submits) != self.submits_awaited;

	if (self.submitted == ROLE_COLLECTIVE)
		return LOAD(causal_board->collective_delay);
	if (self.submitted != ROLE_NONE && role != ROLE_SIGNAL_WAIT)
		return self.submit_delay;
	return any_pending && role != ROLE_COPY ? LOAD(process_submit_delay) : account.delay;
}

/* Time that a thread saves before it waits for the device only makes that wait longer. */
static void wait_account(enum role role, uint64_t duration)
{
	uint64_t delay = awaited_delay(role);

	if (duration >= REAL_WAIT_NS)
		account.delay = delay;
	else if (account.delay > delay + causal_board->period &&
		 delay >= LOAD(causal_board->forgiven))
		ADD(causal_board->blind_waits, 1);
}

static uint64_t call_enter(uint32_t tag)
{
	union board_setting setting = { .word = LOAD(causal_board->setting.word) };
	enum role role = TAG_ROLE(tag);

	if (account.call_depth == 0 && !account.exempt) {
		delays_join();
		leg_end();
		delays_settle();
		if (role == ROLE_SUBMIT || role == ROLE_COLLECTIVE)
			submit_note(role);
	}
	account.call_depth++;
	account.awaits_device |= role >= ROLE_COPY;

	uint64_t time = board_time();
	if (setting.call && setting.call == TAG_CALL(tag) && !self.selected_depth &&
	    !account.exempt)
		ramp_put_up(setting, time);
	return time;
}

static void call_time_post(uint32_t call, uint64_t duration)
{
	self.time_unposted += duration;
	if (self.time_unposted < TIME_BATCH_NS)
		return;
	if (call && !account.exempt)
		ADD(causal_board->call_time[call - 1], self.time_unposted);
	self.time_unposted = 0;
}

static void call_leave(uint32_t tag, uint64_t entered)
{
	uint64_t time = board_time();
	enum role role = TAG_ROLE(tag);

	call_time_post(TAG_CALL(tag), time - entered);
	if (account.call_depth == 1 && role >= ROLE_COLLECTIVE && !self.ramp)
		wait_account(role, time - entered);
	if (self.selected_depth == account.call_depth)
		ramp_take_down(time);
	if (--account.call_depth > 0)
		return;
	if (role >= ROLE_COPY) {
		self.submitted = ROLE_NONE;
		self.submits_awaited = LOAD(process_submits);
	}
	self.ramp = 0;
	account.awaits_device = false;
	delays_settle();
	leg_begin(tag);
}

const struct call_observer runtime_call_observer = {
	.wants = call_wanted,
	.enter = call_enter,
	.leave = call_leave,
	.marker = points_mark,
};

void runtime_calls_exiting(void)
{
	board_raise_delay(causal_board, board_delay(causal_board));
	for (int slot = 0; slot < BOARD_RAMPS; slot++)
		ramp_free(slot, LOAD(own_ramps[slot]));
}

void runtime_calls_forked(void)
{
	/* The calls that were under way belong to the parent, and their ends go unobserved here. */
	memset(own_ramps, 0, sizeof(own_ramps));
	memset(&self, 0, sizeof(self));
	account.call_depth = 0;
	account.awaits_device = false;
}
