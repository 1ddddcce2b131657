/* What /proc says of other processes. Each `id` is a PID or the ID of a thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct proc_status {
	char name[64];
	char state;  /* R, S, D, T, t, Z... */
	int process; /* its own id, unless it is a thread */
	int parent;
	int tracer;
	int inner_pid; /* as it sees itself */
	unsigned int uid;
	unsigned int gid;
	bool has_memory; /* which a thread gives up a moment before it ends */
	bool has_strict_seccomp;
	bool has_shadow_stack;
};

/* Returns false if there is no such thing. */
bool proc_read_status(int id, struct proc_status *status);
bool proc_parse_status(const char *text, struct proc_status *status);

struct syscall {
	long number; /* negative outside any */
	uint64_t arguments[6];
};

/* Where a thread is. Of one that runs, the kernel says no more than that. */
struct proc_position {
	bool is_running;
	struct syscall call;
	uint64_t stack_pointer, program_counter;
};

/* Takes the right to ptrace it. Returns 0 or a negative errno value. */
int proc_read_position(int id, struct proc_position *position);
bool proc_parse_position(const char *line, struct proc_position *position);

/* A thread's totals. They are all zero where the kernel does not count. */
struct proc_schedule {
	uint64_t running_ns, waiting_ns; /* on a CPU, and for one */
	uint64_t turns;
};

bool proc_read_schedule(int id, struct proc_schedule *schedule);

/* These return arrays of int. */
GArray *proc_processes(void);
GArray *proc_threads(int pid);

/* The root and its descendants, breadth first, but never this process. */
GArray *proc_tree(int root);

/* One of its threads that has not exited: a process outlives its first thread. Or 0. */
int proc_live_thread(int pid);
