#include "causal/contention.h"

#include <glib.h>

#include "proc/proc.h"

#define INTERVAL_US 200000
#define THREADS_PER_LOOK 16
/* Any thread waits a little as it starts. */
#define MINIMUM_NS 2e7

struct times {
	double running, waiting;
};

struct contention {
	GHashTable *active; /* thread IDs, since the last look */
	GHashTable *seen;   /* struct times by thread ID */
	struct times total;
	gint64 last_look;
};

struct contention *contention_new(void)
{
	struct contention *contention = g_new0(struct contention, 1);

	contention->active = g_hash_table_new(NULL, NULL);
	contention->seen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return contention;
}

void contention_free(struct contention *contention)
{
	g_hash_table_unref(contention->active);
	g_hash_table_unref(contention->seen);
	g_free(contention);
}

void contention_add_thread(struct contention *contention, uint32_t tid)
{
	if (g_hash_table_size(contention->active) < THREADS_PER_LOOK)
		g_hash_table_add(contention->active, GUINT_TO_POINTER(tid));
}

static gboolean thread_look(void *tid, G_GNUC_UNUSED void *value, void *data)
{
	struct contention *contention = data;
	struct times *before = g_hash_table_lookup(contention->seen, tid);
	struct proc_schedule schedule;

	if (!proc_read_schedule(GPOINTER_TO_INT(tid), &schedule))
		return TRUE;

	const struct times now = { (double)schedule.running_ns, (double)schedule.waiting_ns };

	if (!before)
		g_hash_table_insert(contention->seen, tid, before = g_new0(struct times, 1));
	contention->total.running += MAX(now.running - before->running, 0);
	contention->total.waiting += MAX(now.waiting - before->waiting, 0);
	*before = now;
	return TRUE;
}

void contention_update(struct contention *contention)
{
	gint64 now = g_get_monotonic_time();

	if (now - contention->last_look < INTERVAL_US)
		return;
	contention->last_look = now;
	g_hash_table_foreach_remove(contention->active, thread_look, contention);
}

double contention_take_share(struct contention *contention)
{
	g_hash_table_foreach_remove(contention->active, thread_look, contention);

	struct times total = contention->total;
	contention->total = (struct times){ 0 };
	contention->last_look = g_get_monotonic_time();
	return total.running + total.waiting < MINIMUM_NS
		       ? 0
		       : total.waiting / (total.running + total.waiting);
}
