/* Brings tables to subscribers and then the SDK: in order, once, and on one thread at a time. */
#pragma once

#include "shim/registry.h"
#include "shim/turn.h"

/* What the thread that has the turn is asked to do besides delivering. */
enum delivery_request {
	DELIVERY_UPDATE_HOSTS = 1 << 0,
	DELIVERY_RESEND_REFUSED = 1 << 1,
	DELIVERY_RESEND_ALL = 1 << 2,
	DELIVERY_START_OVER = 1 << 3, /* somebody new wants the earlier tables */
};

/* Delivers a new entry and returns the registration's result. Hold the guard, once. */
status_t delivery_offer(struct entry *entry, const struct settings *settings);

/* The work of the two invoke functions. */
status_t delivery_invoke(enum delivery_request resend);

/* Takes the turn for `work`, then delivers what that has made due. Hold the guard, once. */
enum turn_result delivery_with_turn(void (*work)(void *data), void *data);

/* Gives new subscribers the earlier tables. */
void delivery_catch_up(void);
