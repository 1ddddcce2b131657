/* Runs the user's command on our shim, as much as possible as if rocreg were not there. */
#pragma once

#include "report/error.h"

struct launch {
	char **command;
	char *program; /* the file that command[0] stands for */
	char **environment;
	int pid; /* once it has started */

	/* If set, called about ten times a second while the command runs. */
	void (*tick)(void *data);
	void *data;

	/* For a tracer: runs in the child just before exec, and hears all that waitpid reports. */
	void (*in_child)(void);
	void (*waited)(int pid, int status, void *data);
};

/* Finds the program, and preloads the shim. `command` is borrowed. Clear it even on failure. */
bool launch_init(struct launch *launch, char **command, GError **error);

/* The same, but the command keeps whichever shim it has. */
bool launch_init_as_is(struct launch *launch, char **command, GError **error);
void launch_clear(struct launch *launch);

/* A NULL value unsets. */
void launch_setenv(struct launch *launch, const char *name, const char *value);

/* Preloads a library after those that are there already. */
bool launch_preload(struct launch *launch, const char *path, GError **error);

/* Becomes the command. Returns only on failure. */
void launch_exec(const struct launch *launch, GError **error);

/*
 * Runs the command and waits for it, and for what it leaves running, daemons aside. Signals are
 * passed on, and stay blocked afterwards so that none cuts the report short. `*status` is the
 * command's exit status, or 128 plus the signal that killed it.
 */
bool launch_run(struct launch *launch, int *status, GError **error);

/* Whether the user has asked to stop, by Ctrl-C or the like, since the first launch_run(). */
bool launch_interrupted(void);

/* Sleeps for under a second. Returns whether the user has asked to stop anew. */
bool launch_await_interrupt(long nanoseconds);

/* For main: if `status` stands for the signal that killed the last command, dies of it too. */
int launch_exit_status(int status);
