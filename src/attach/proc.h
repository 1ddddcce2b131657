/* What /proc says of a process or thread. */
#pragma once

#include <stdint.h>

#include "attach/error.h"

struct proc_status {
	char name[64];
	char state;  /* R, S, D, T, t, Z... */
	int process; /* its own id, unless it is a thread */
	int parent;
	int tracer;
	int inner_pid; /* as it sees itself */
	unsigned int uid;
	unsigned int gid;
	bool has_strict_seccomp;
	bool has_shadow_stack;
};

/* Takes a PID or a thread id. Returns false if there is no such thing. */
bool proc_read_status(int id, struct proc_status *status);

/* The contents of /proc/ID/FILE, or null with errno set. */
char *proc_read(int id, const char *file);

/* These return arrays of int. */
GArray *proc_threads(int pid);
GArray *
proc_tree(int root); /* the root and its descendants, breadth first, but never this process */

/* One of its threads that has not exited: a process outlives its first thread. Or 0. */
int proc_live_thread(int pid);
