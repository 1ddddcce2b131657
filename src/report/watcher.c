#include "report/watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/sample-format.h"
#include "base/macro.h"
#include "report/background.h"

/* With many threads, rounds get rarer, so that they take at most a fifth of a core. */
#define REST_FACTOR 4

struct watched_process {
	struct arrival arrival;
	int outer_pid;
	GPtrArray *threads;
	GHashTable *alive; /* by outer thread ID */
	struct unwinder *unwinder;
	struct modules *modules;
	int refusal; /* the errno of the last look that was not allowed */
};

struct watcher {
	int arrivals;
	uint64_t period;
	struct background background;
	guint64 round;
	GHashTable *processes; /* a set, by arrival */
	GHashTable *alive;     /* by outer PID */
	struct sleep *room;
	uint8_t (*pages)[SPACE_PAGE];
};

static guint arrival_hash(const void *key)
{
	return (guint)((const struct arrival *)key)->process_started;
}

static gboolean arrival_equal(const void *first, const void *second)
{
	const struct arrival *a = first, *b = second;

	return a->pid == b->pid && a->process_started == b->process_started;
}

static void process_retire(void *data)
{
	struct watched_process *process = data;

	g_clear_pointer(&process->unwinder, g_free);
	g_clear_pointer(&process->alive, g_hash_table_unref);
}

static void process_free(void *data)
{
	struct watched_process *process = data;

	g_ptr_array_unref(process->threads);
	modules_free(process->modules);
	g_free(process);
}

static bool is_in_namespace(int pid, uint64_t namespace)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/pid", pid);
	struct stat status;

	return stat(path, &status) == 0 && status.st_ino == namespace;
}

/* Returns 0 if it is gone. */
static int outer_pid_of(const struct arrival *arrival)
{
	if (!arrival->pid_namespace || is_in_namespace(getpid(), arrival->pid_namespace))
		return (int)arrival->pid;

	g_autoptr(GArray) all = proc_processes();
	struct proc_status status;

	for (guint i = 0; i < all->len; i++) {
		int pid = g_array_index(all, int, i);

		if (is_in_namespace(pid, arrival->pid_namespace) &&
		    proc_read_status(pid, &status) && status.inner_pid == arrival->pid)
			return pid;
	}
	return 0;
}

/* After an exec, this takes the place of the program that had the PID. */
static void process_add(struct watcher *watcher, const struct arrival *arrival)
{
	int pid = g_hash_table_contains(watcher->processes, arrival) ? 0 : outer_pid_of(arrival);
	struct modules *modules = pid > 0 ? modules_new() : NULL;

	if (!modules)
		return;

	struct watched_process *process = g_new0(struct watched_process, 1);
	process->arrival = *arrival;
	process->outer_pid = pid;
	process->threads = g_ptr_array_new_with_free_func((GDestroyNotify)watched_thread_free);
	process->alive = g_hash_table_new(NULL, NULL);
	process->modules = modules;
	process->unwinder = g_new0(struct unwinder, 1);
	process->unwinder->modules = modules;
	process->unwinder->space.copies = watcher->pages;
	g_hash_table_add(watcher->processes, process);
	g_hash_table_insert(watcher->alive, GINT_TO_POINTER(pid), process);
}

static void thread_look(struct watcher *watcher, struct watched_process *process, int tid,
			double time)
{
	struct watched_thread *thread = g_hash_table_lookup(process->alive, GINT_TO_POINTER(tid));

	/* One that missed a round is gone, and this is a new one with its ID. */
	if (!thread || thread->seen + 1 < watcher->round) {
		thread = watched_thread_new(tid);
		if (!thread)
			return;
		g_ptr_array_add(process->threads, thread);
		g_hash_table_insert(process->alive, GINT_TO_POINTER(tid), thread);
	} else if (thread->seen == watcher->round) {
		return;
	}
	thread->seen = watcher->round;

	int error = watched_thread_look(thread, process->unwinder, watcher->room, time);
	if (error == -EPERM || error == -EACCES)
		process->refusal = -error;
}

/* Returns false once the process is gone. */
static bool process_look(struct watcher *watcher, struct watched_process *process, double time)
{
	g_autoptr(GArray) threads = proc_threads(process->outer_pid);

	for (guint i = 0; i < threads->len; i++)
		thread_look(watcher, process, g_array_index(threads, int, i), time);
	return threads->len > 0;
}

static void watcher_round(struct watcher *watcher, double time)
{
	struct arrival arrival;
	GHashTableIter processes;
	void *process;

	watcher->round++;
	while (read(watcher->arrivals, &arrival, sizeof(arrival)) == sizeof(arrival))
		process_add(watcher, &arrival);
	g_hash_table_iter_init(&processes, watcher->alive);
	while (g_hash_table_iter_next(&processes, NULL, &process)) {
		if (!process_look(watcher, process, time))
			g_hash_table_iter_remove(&processes);
	}
}

/* Returns false if the watcher is to stop. */
static bool watcher_rest(const struct watcher *watcher, uint64_t until)
{
	return background_rest(&watcher->background, until - MIN(until, clock_ns(CLOCK_MONOTONIC)));
}

static void *watcher_run(void *data)
{
	struct watcher *watcher = data;
	uint64_t last = clock_ns(CLOCK_MONOTONIC);
	double pause = 0;

	/* With slack, the kernel would wake it together with the program's own timers. */
	prctl(PR_SET_TIMERSLACK, 1);
	while (watcher_rest(watcher, last + (uint64_t)pause)) {
		uint64_t now = clock_ns(CLOCK_MONOTONIC);
		uint64_t used = clock_ns(CLOCK_THREAD_CPUTIME_ID);

		watcher_round(watcher, (double)(now - last));
		last = now;
		used = clock_ns(CLOCK_THREAD_CPUTIME_ID) - used;
		/* At random, so that it keeps step with no loop in the program. */
		pause = (double)MAX(watcher->period, used * (1 + REST_FACTOR)) *
			g_random_double_range(0.5, 1.5);
	}
	return NULL;
}

struct watcher *watcher_start(const char *folder, uint64_t period, GError **error)
{
	g_autofree char *path = g_build_filename(folder, ARRIVALS_FILE, NULL);
	int arrivals = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	if (arrivals < 0) {
		(void)error_set(error, "cannot create %s: %s", path, g_strerror(errno));
		return NULL;
	}

	struct watcher *watcher = g_new0(struct watcher, 1);
	watcher->arrivals = arrivals;
	watcher->period = period;
	watcher->processes = g_hash_table_new_full(arrival_hash, arrival_equal, process_free, NULL);
	watcher->alive = g_hash_table_new_full(NULL, NULL, NULL, process_retire);
	watcher->room =
		g_malloc(sizeof(struct sleep) + UNWIND_DEPTH_LIMIT * sizeof(struct stack_frame));
	watcher->pages = g_malloc_n(SPACE_SLOTS, SPACE_PAGE);

	background_start(&watcher->background, "watcher", watcher_run, watcher);
	return watcher;
}

void watcher_stop(struct watcher *watcher)
{
	background_stop(&watcher->background);
}

void watcher_free(struct watcher *watcher)
{
	watcher_stop(watcher);
	g_hash_table_unref(watcher->alive);
	g_hash_table_unref(watcher->processes);
	close(watcher->arrivals);
	g_free(watcher->room);
	g_free(watcher->pages);
	g_free(watcher);
}

const GPtrArray *watcher_threads(const struct watcher *watcher, int pid, uint64_t started)
{
	const struct watched_process *process = g_hash_table_lookup(
		watcher->processes, &(struct arrival){ .process_started = started, .pid = pid });

	return process ? process->threads : NULL;
}

bool watcher_check(const struct watcher *watcher, GError **error)
{
	const struct watched_process *process;
	GHashTableIter processes;

	g_hash_table_iter_init(&processes, watcher->processes);
	while (g_hash_table_iter_next(&processes, (void **)&process, NULL)) {
		if (process->refusal)
			return error_set(
				error,
				"wall time is missing for process %d: %s; --wall needs the right to ptrace it, which CPU time does not",
				process->outer_pid, g_strerror(process->refusal));
	}
	return true;
}
