#include "report/watched-thread.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/macro.h"

#define STATUS_SIZE 16384

/* Returns 0 or a negative errno value. */
static int proc_read(int folder, int id, const char *file, char *text, size_t size)
{
	char path[32];

	g_snprintf(path, sizeof(path), "%d/%s", id, file);
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
	int error = length < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	text[MAX(length, 0)] = '\0';
	return error;
}

/* Cuts the last number off a line. */
static uint64_t number_take(char *line, int base)
{
	char *start = line + strlen(g_strchomp(line));

	while (start > line && !g_ascii_isspace(start[-1]))
		start--;

	uint64_t number = g_ascii_strtoull(start, NULL, base);
	*start = '\0';
	return number;
}

int proc_inner_id(int folder, int outer_id)
{
	char status[STATUS_SIZE];

	if (proc_read(folder, outer_id, "status", status, sizeof(status)) != 0)
		return 0;

	char *line = strstr(status, "\nNSpid:");
	if (!line)
		return outer_id;
	*strchrnul(line + 1, '\n') = '\0';
	return (int)number_take(line, 10);
}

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

struct watched_thread *watched_thread_new(int tasks, int outer_tid)
{
	int tid = proc_inner_id(tasks, outer_tid);

	if (tid == 0)
		return NULL;

	struct watched_thread *thread = g_new0(struct watched_thread, 1);
	thread->tid = tid;
	thread->outer_tid = outer_tid;
	thread->sleeps = g_hash_table_new_full(sleep_hash, sleep_equal, g_free, NULL);
	proc_read(tasks, outer_tid, "comm", thread->name, sizeof(thread->name));
	g_strchomp(thread->name);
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
		sleep = memcpy(g_malloc(size), found, size);
		g_hash_table_add(thread->sleeps, sleep);
	}
	return sleep;
}

/* Its times and its count of turns on a core stand still while a thread sleeps. */
static bool has_run(struct watched_thread *thread, int tasks)
{
	char before[sizeof(thread->schedule)];

	g_strlcpy(before, thread->schedule, sizeof(before));
	return proc_read(tasks, thread->outer_tid, "schedstat", thread->schedule,
			 sizeof(thread->schedule)) != 0 ||
	       starts_with(before, "0 ") || !streq(before, thread->schedule);
}

/* Its files then belong to root, so reading them fails as if for want of rights. */
static bool has_ended(const struct watched_thread *thread, int tasks)
{
	char sizes[8];

	return proc_read(tasks, thread->outer_tid, "statm", sizes, sizeof(sizes)) != 0 ||
	       starts_with(sizes, "0 ");
}

/* Sets `last`. */
static int find_sleep(struct watched_thread *thread, int tasks, struct unwinder *unwinder,
		      struct sleep *room)
{
	struct registers registers = { .known = 0 };
	char call[256];

	thread->last = NULL;
	/* "running", or a line that ends with the stack pointer and the program counter. */
	int error = proc_read(tasks, thread->outer_tid, "syscall", call, sizeof(call));
	if (error)
		return has_ended(thread, tasks) ? -ESRCH : error;
	if (starts_with(call, "running"))
		return 0;
	registers_set(&registers, REGISTER_PC, number_take(call, 16));
	registers_set(&registers, REGISTER_SP, number_take(call, 16));
	/* It has ended, or is one of the kernel's own, as for io_uring. */
	if (registers.value[REGISTER_PC] == 0)
		return -ESRCH;

	/* Not the PID: the first thread may have ended. */
	unwinder->space.pid = thread->outer_tid;
	room->time = 0;
	room->is_truncated = !unwind(unwinder, registers, room->frames, &room->depth);
	/* A thread that woke meanwhile has pulled its stack from under the walk. */
	if (room->is_truncated && has_run(thread, tasks))
		return 0;
	thread->last = sleep_keep(thread, room);
	return 0;
}

int watched_thread_look(struct watched_thread *thread, int tasks, struct unwinder *unwinder,
			struct sleep *room, double time)
{
	int error = has_run(thread, tasks) || !thread->last
			    ? find_sleep(thread, tasks, unwinder, room)
			    : 0;

	if (!error)
		*(thread->last ? &thread->last->time : &thread->running) += time;
	return error;
}
