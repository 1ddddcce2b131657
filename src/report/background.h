/* A thread that works beside the recorded program, and rests between its rounds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct background {
	GThread *thread;
	int stop; /* an eventfd */
	bool is_stopping;
};

void background_start(struct background *background, const char *name, GThreadFunc work,
		      void *data);

/* For the thread itself. Returns false, at once, if it is to stop. */
bool background_rest(const struct background *background, uint64_t nanoseconds);
bool background_is_stopping(const struct background *background);

/* Waits for the thread to end. Does nothing if there is none. */
void background_stop(struct background *background);
