/* A sampled profile: for each thread, a tree of calls with the time that was spent in each. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define FRAME_TRUNCATED "[truncated]"

/* A sample of unknown length counts as this many nanoseconds. */
#define COUNT_PERIOD 1000

enum profile_clock {
	PROFILE_CPU,
	PROFILE_WALL,
	PROFILE_COUNTS, /* read from folded stacks, which do not say */
};

struct profile_node {
	struct profile_node *parent; /* null in a thread's root */
	const char *name;            /* interned; a root has its thread's */
	struct profile_thread *thread;
	double self; /* nanoseconds */
	guint index; /* among the threads, or among the other nodes */
};

struct profile_thread {
	struct profile_node root;
	int pid, tid; /* 0 if unknown, as is the parent */
	int parent;
	int rank; /* -1 outside MPI and Slurm */
};

typedef struct profile {
	enum profile_clock clock;
	double period; /* the nanoseconds that a count of 1 in folded stacks stands for */
	GPtrArray *threads;
	GPtrArray *nodes; /* all but the roots, each after its parent */
	GHashTable *children;
} profile_t;

struct profile *profile_new(enum profile_clock clock, double period);
void profile_free(struct profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_t, profile_free)

struct profile_thread *profile_add_thread(struct profile *profile, const char *name);

/* Finds or adds the callee of that name, which must be interned. */
struct profile_node *profile_descend(struct profile *profile, struct profile_node *caller,
				     const char *name);

/* Adds copies of the threads in `other`. */
void profile_merge(struct profile *profile, const struct profile *other);

/* The time of each thread, by its root's index; to be freed. */
double *profile_thread_totals(const struct profile *profile);

/* Prints the `row_limit` functions with the most time, and who started the busiest threads. */
void profile_print_summary(const struct profile *profile, guint row_limit, FILE *file);

/* The time in stacks that are cut short, and in all. */
double profile_truncated_time(const struct profile *profile);
double profile_total_time(const struct profile *profile);
