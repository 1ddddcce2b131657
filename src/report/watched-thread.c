#include "report/watched-thread.h"

#include <errno.h>

static guint sleep_hash(const void *key)
{
	const struct sleep *sleep = key;
	guint hash = 0;

	for (size_t i = 0; i < sleep->depth; i++)
		hash = hash * 31 + (guint)sleep->frames[i].address;
	return hash;
}

static gboolean sleep_equal(const void *first, const void *second)
{
	const struct sleep *a = first, *b = second;

	return a->depth == b->depth && a->is_truncated == b->is_truncated &&
	       memcmp(a->frames, b->frames, a->depth * sizeof(*a->frames)) == 0;
}

struct watched_thread *watched_thread_new(int outer_tid)
{
	struct proc_status status;

	if (!proc_read_status(outer_tid, &status))
		return NULL;

	struct watched_thread *thread = g_new0(struct watched_thread, 1);

	thread->tid = status.inner_pid;
	thread->outer_tid = outer_tid;
	thread->sleeps = g_hash_table_new_full(sleep_hash, sleep_equal, g_free, NULL);
	g_strlcpy(thread->name, status.name, sizeof(thread->name));
	return thread;
}

void watched_thread_free(struct watched_thread *thread)
{
	g_hash_table_unref(thread->sleeps);
	g_free(thread);
}

static struct sleep *sleep_keep(struct watched_thread *thread, const struct sleep *found)
{
	struct sleep *sleep = g_hash_table_lookup(thread->sleeps, found);
	size_t size = sizeof(*found) + found->depth * sizeof(*found->frames);

	if (!sleep) {
		sleep = g_memdup2(found, size);
		g_hash_table_add(thread->sleeps, sleep);
	}
	return sleep;
}

/* Its times and its count of turns on a core stand still while a thread sleeps. */
static bool has_run(struct watched_thread *thread)
{
	const struct proc_schedule before = thread->schedule;

	return !proc_read_schedule(thread->outer_tid, &thread->schedule) ||
	       before.running_ns == 0 || memcmp(&before, &thread->schedule, sizeof(before)) != 0;
}

/* Its files then belong to root, so reading them fails as if for want of rights. */
static bool has_ended(const struct watched_thread *thread)
{
	struct proc_status status;

	return !proc_read_status(thread->outer_tid, &status) || !status.has_memory;
}

/* Sets `last`. */
static int find_sleep(struct watched_thread *thread, struct unwinder *unwinder, struct sleep *room)
{
	struct registers registers = { .known = 0 };
	struct proc_position position;
	int error = proc_read_position(thread->outer_tid, &position);

	thread->last = NULL;
	if (error)
		return has_ended(thread) ? -ESRCH : error;
	if (position.is_running)
		return 0;
	registers_set(&registers, REGISTER_PC, position.program_counter);
	registers_set(&registers, REGISTER_SP, position.stack_pointer);
	/* It has ended, or is one of the kernel's own, as for io_uring. */
	if (registers.value[REGISTER_PC] == 0)
		return -ESRCH;

	/* Not the PID: the first thread may have ended. */
	unwinder->space.pid = thread->outer_tid;
	room->time = 0;
	room->is_truncated = !unwind(unwinder, registers, room->frames, &room->depth);
	/* A thread that woke meanwhile has pulled its stack from under the walk. */
	if (room->is_truncated && has_run(thread))
		return 0;
	thread->last = sleep_keep(thread, room);
	return 0;
}

int watched_thread_look(struct watched_thread *thread, struct unwinder *unwinder,
			struct sleep *room, double time)
{
	int error = has_run(thread) || !thread->last ? find_sleep(thread, unwinder, room) : 0;

	if (!error)
		*(thread->last ? &thread->last->time : &thread->running) += time;
	return error;
}
