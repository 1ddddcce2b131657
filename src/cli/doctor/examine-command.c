/*
 * Follows a command with ptrace, which adds nothing to its environment or its libraries. The kernel
 * stops a thread that is about to exit with its memory still there; exec-watch.h does so for an
 * exec.
 */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "cli/command.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/examine.h"
#include "cli/doctor/exec-watch.h"
#include "cli/launch.h"
#include "proc/proc.h"
#include "proc/stopped-call.h"

#define OPTIONS                                                                                \
	(PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | \
	 PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD)
#define SYSCALL_STOP (SIGTRAP | 0x80)

#define RELEASE_PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define RELEASE_POLL_NS 200000
#define RELEASE_SLOW_POLL_NS 10000000

/* One process, across its execs. */
struct tracee {
	pid_t pid;
	int living_threads;
	struct exec_watch watch;
	const char *fingerprint_at_fork; /* null after an exec */
	guint reasons_at_fork;
	struct patient *last_look;
};

struct follower {
	struct visit *visit;
	struct launch launch;
	GHashTable *processes; /* pid to struct tracee, which it owns */
	GHashTable *threads;   /* thread id to struct tracee */
	bool is_tracing;
	bool is_releasing; /* the command is over */
};

static void tracee_free(void *data)
{
	struct tracee *tracee = data;

	patient_free(tracee->last_look);
	g_free(tracee);
}

static struct tracee *tracee_get(struct follower *follower, pid_t pid)
{
	struct tracee *tracee = g_hash_table_lookup(follower->processes, GINT_TO_POINTER(pid));

	if (tracee)
		return tracee;
	tracee = g_new(struct tracee, 1);
	*tracee = (struct tracee){ .pid = pid };
	g_hash_table_insert(follower->processes, GINT_TO_POINTER(pid), tracee);
	return tracee;
}

static bool tracee_look(struct tracee *tracee, pid_t thread)
{
	struct patient *patient = examine_process(thread, NULL);

	if (!patient)
		return false;
	patient->pid = tracee->pid;
	patient->inherited_reasons = tracee->reasons_at_fork;
	patient_free(tracee->last_look);
	tracee->last_look = patient;
	return true;
}

/* For its first thread, which is stopped. */
static bool tracee_look_and_watch(const struct follower *follower, struct tracee *tracee)
{
	bool seen = tracee_look(tracee, tracee->pid);

	if (seen && !follower->is_releasing)
		exec_watch_arm(&tracee->watch, tracee->pid, tracee->last_look);
	return seen;
}

/* Most forked children do nothing with what they have inherited. */
static bool tracee_has_news(const struct tracee *tracee)
{
	return tracee->last_look &&
	       patient_fingerprint(tracee->last_look) != tracee->fingerprint_at_fork;
}

static void tracee_hand_over(struct follower *follower, struct tracee *tracee)
{
	follower->visit->root = follower->launch.pid;
	if (tracee_has_news(tracee))
		visit_admit(follower->visit, g_steal_pointer(&tracee->last_look));
	else if (tracee->last_look && tracee->last_look->life != LIFE_REPLACED)
		follower->visit->count++;
	g_clear_pointer(&tracee->last_look, patient_free);
}

static void set_ending(struct patient *patient, int status)
{
	patient->life = WIFSIGNALED(status) ? LIFE_KILLED : LIFE_EXITED;
	patient->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

static unsigned long event_message(pid_t thread)
{
	unsigned long message = 0;

	ptrace(PTRACE_GETEVENTMSG, thread, NULL, &message);
	return message;
}

/* A new thread may report before its creator does, so all is learnt from the thread itself. */
static struct tracee *thread_get(struct follower *follower, pid_t thread)
{
	struct tracee *tracee = g_hash_table_lookup(follower->threads, GINT_TO_POINTER(thread));

	if (tracee)
		return tracee;
	tracee = tracee_get(follower, examine_find_process(thread));
	tracee->living_threads++;
	g_hash_table_insert(follower->threads, GINT_TO_POINTER(thread), tracee);
	if (thread == tracee->pid && tracee_look_and_watch(follower, tracee) &&
	    thread != follower->launch.pid) {
		tracee->fingerprint_at_fork = patient_fingerprint(tracee->last_look);
		tracee->reasons_at_fork = tracee->last_look->journal->len;
	}
	return tracee;
}

static void on_exec(struct follower *follower, struct tracee *tracee)
{
	pid_t former_thread = (pid_t)event_message(tracee->pid);

	if (former_thread != tracee->pid)
		g_hash_table_remove(follower->threads, GINT_TO_POINTER(former_thread));
	if (tracee->last_look) {
		tracee->last_look->life = LIFE_REPLACED;
		tracee->last_look->is_diagnosed = false;
	}
	tracee_hand_over(follower, tracee);
	*tracee = (struct tracee){ .pid = tracee->pid, .living_threads = 1 };
	tracee_look_and_watch(follower, tracee);
}

static void on_thread_exit(struct tracee *tracee, pid_t thread)
{
	if ((--tracee->living_threads > 0 && thread != tracee->pid) || !tracee_look(tracee, thread))
		return;
	set_ending(tracee->last_look, (int)event_message(thread));
	/* Now, as its parent may delete its files the moment that it is gone. */
	if (tracee_has_news(tracee) && patient_has_runtime(tracee->last_look))
		diagnose(tracee->last_look);
}

/* A traced thread is woken even by a signal that it ignores, and by our request to stop. */
static void resume_wait(pid_t thread)
{
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0 &&
	    undo_spurious_eintr(&registers))
		ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

static void on_stop(struct follower *follower, pid_t thread, int status)
{
	struct tracee *tracee = thread_get(follower, thread);
	const int event = status >> 16;
	const bool is_watched = thread == tracee->pid;
	const bool is_call = WSTOPSIG(status) == SYSCALL_STOP;
	const bool is_hit = is_watched && !event && exec_watch_is_hit(&tracee->watch, thread);
	long signal = 0;

	if (is_watched && (follower->is_releasing || event == PTRACE_EVENT_EXIT))
		exec_watch_disarm(&tracee->watch, thread);
	if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
		/* Ctrl-Z or the like: it stays stopped until it gets SIGCONT. */
		ptrace(PTRACE_LISTEN, thread, NULL, NULL);
		return;
	}
	if (event == PTRACE_EVENT_EXEC)
		on_exec(follower, tracee);
	else if (event == PTRACE_EVENT_EXIT)
		on_thread_exit(tracee, thread);
	else if (is_hit || (is_call && exec_watch_take_system_call(&tracee->watch, thread)))
		tracee_look_and_watch(follower, tracee);
	else if (!event && !is_call)
		signal = WSTOPSIG(status);
	if (signal || (event == PTRACE_EVENT_STOP && follower->is_releasing))
		resume_wait(thread);
	ptrace(is_watched && exec_watch_wants_system_calls(&tracee->watch) ? PTRACE_SYSCALL
									   : PTRACE_CONT,
	       thread, NULL, (void *)signal);
}

static void on_end(struct follower *follower, pid_t thread, int status)
{
	struct tracee *tracee = g_hash_table_lookup(follower->processes, GINT_TO_POINTER(thread));

	g_hash_table_remove(follower->threads, GINT_TO_POINTER(thread));
	if (!tracee || !follower->is_tracing)
		return;
	if (tracee->last_look)
		set_ending(tracee->last_look, status);
	tracee_hand_over(follower, tracee);
	g_hash_table_remove(follower->processes, GINT_TO_POINTER(thread));
}

static void ask_to_be_traced(void)
{
	ptrace(PTRACE_TRACEME, 0, NULL, NULL);
}

/*
 * Only PTRACE_TRACEME holds a spawned child at its first instruction, and only PTRACE_SEIZE keeps
 * job control working. So we go from one to the other, by way of an ordinary stop.
 */
static void seize(struct follower *follower, pid_t pid)
{
	siginfo_t info;

	ptrace(PTRACE_DETACH, pid, NULL, (void *)SIGSTOP);
	waitid(P_PID, pid, &info, WSTOPPED | WEXITED | WNOWAIT);
	follower->is_tracing = ptrace(PTRACE_SEIZE, pid, NULL, (void *)OPTIONS) == 0;
	kill(pid, SIGCONT);
}

static void on_wait(int pid, int status, void *data)
{
	struct follower *follower = data;

	if (!WIFSTOPPED(status))
		on_end(follower, pid, status);
	else if (follower->is_tracing)
		on_stop(follower, pid, status);
	else
		seize(follower, pid);
}

/* Where ptrace is denied, all that is left is to look now and then. */
static void on_tick(void *data)
{
	struct follower *follower = data;
	g_autoptr(GArray) pids = NULL;

	if (follower->is_tracing)
		return;
	pids = proc_tree(follower->launch.pid);
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);

		tracee_look(tracee_get(follower, pid), pid);
	}
}

/* Returns one of them, or 0. */
static pid_t interrupt_armed(struct follower *follower)
{
	GHashTableIter iterator;
	struct tracee *tracee;
	pid_t any = 0;

	g_hash_table_iter_init(&iterator, follower->processes);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&tracee)) {
		if (exec_watch_is_armed(&tracee->watch) &&
		    ptrace(PTRACE_INTERRUPT, tracee->pid, NULL, NULL) == 0)
			any = tracee->pid;
	}
	return any;
}

/* Takes our breakpoints out of those that still run. The kernel lets go of them when we exit. */
static void release_the_rest(struct follower *follower)
{
	const gint64 patient_until = g_get_monotonic_time() + RELEASE_PATIENCE_US;
	bool has_told = false;
	int status;

	follower->is_releasing = true;
	for (pid_t pid; (pid = interrupt_armed(follower));) {
		if (!has_told && g_get_monotonic_time() > patient_until) {
			say("waiting for process %d to come out of the kernel; Ctrl-C reports now, but the process will die if it calls exec",
			    pid);
			has_told = true;
		}
		if (launch_await_interrupt(has_told ? RELEASE_SLOW_POLL_NS : RELEASE_POLL_NS) &&
		    has_told)
			return;
		for (guint left = g_hash_table_size(follower->threads) + 1;
		     left > 0 && (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0; left--)
			on_wait(pid, status, follower);
	}
}

static void hand_over_the_rest(struct follower *follower)
{
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator, follower->processes);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		struct tracee *tracee = value;

		if (!tracee_look(tracee, tracee->pid) && tracee->last_look &&
		    tracee->last_look->life == LIFE_RUNNING)
			tracee->last_look->life = LIFE_GONE;
		tracee_hand_over(follower, tracee);
	}
}

static void explain_denial(struct visit *visit, const struct library *program)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new();

	visit_note(
		visit, "ptrace-denied",
		"ptrace is denied here, so processes were only glanced at ten times a second, and short ones were missed",
		"Run the doctor outside any debugger, with kernel.yama.ptrace_scope at 0 or 1, and in a container with --cap-add=SYS_PTRACE.");
	if (visit->count > 0 || !program->file)
		return;
	g_ptr_array_add(files, (void *)program);
	visit_admit(visit, examine_files(files));
}

static bool follow(struct follower *follower, GError **error)
{
	const struct library *program = library_at(follower->launch.program);
	struct visit *visit = follower->visit;

	follower->launch.in_child = ask_to_be_traced;
	follower->launch.waited = on_wait;
	follower->launch.tick = on_tick;
	follower->launch.data = follower;
	if (!launch_run(&follower->launch, &visit->command_status, error))
		return false;
	release_the_rest(follower);
	hand_over_the_rest(follower);
	if (!follower->is_tracing)
		explain_denial(visit, program);
	return true;
}

bool examine_command(struct visit *visit, char **command, GError **error)
{
	g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, tracee_free);
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
	struct follower follower = { .visit = visit, .processes = processes, .threads = threads };
	bool done = launch_init_as_is(&follower.launch, command, error) && follow(&follower, error);

	launch_clear(&follower.launch);
	return done;
}
