/*
 * The right to call tools and the SDK, which one thread has at a time. Unlike the guard it is
 * held across foreign code, so nobody waits for it without limit. Hold the guard for these calls.
 */
#pragma once

#include <stdbool.h>

enum turn_result {
	TURN_TAKEN,
	TURN_NESTED,    /* this thread has it already */
	TURN_BUSY,      /* another thread kept it for too long */
	TURN_ABANDONED, /* its holder did not come along into this forked child */
};

enum turn_result turn_take(void);
void turn_release(void);

bool turn_is_free(void);
bool turn_is_mine(void);
bool turn_is_foreign(void);

void turn_after_fork(void);

/* Waits until `done`, which the holder makes true and then calls turn_notify. */
bool turn_wait_until(bool (*done)(const void *data), const void *data);
void turn_notify(void);

/*
 * The tool on whose behalf the holder is calling out. What that call subscribes and hooks ends
 * with the tool. On any other thread it is null.
 */
struct tool;
struct tool *turn_client(void);
void turn_set_client(struct tool *tool);
