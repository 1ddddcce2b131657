/* Standing between the user and a running command: signals, children and the exit status. */
#include "cli/launch.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "report/progress.h"

#define TICK_NS 100000000
#define PATIENCE_US 2000000
#define SPIN_US 100
#define SIGNAL_STATUS 128

static const int stopping_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static const int other_signals[] = { SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD };

/* What rocreg was started with, and so what the command should be. */
static sigset_t inherited_mask, inherited_ignores;
static sigset_t watched, stopping;
static bool interrupted;
static int fatal_signal;

static void signals_take_over(void)
{
	static bool taken;
	struct sigaction action;

	if (taken)
		return;
	taken = true;
	for (int number = 1; number < NSIG; number++) {
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigaddset(&inherited_ignores, number);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(stopping_signals); i++) {
		sigaddset(&watched, stopping_signals[i]);
		if (!sigismember(&inherited_ignores, stopping_signals[i]))
			sigaddset(&stopping, stopping_signals[i]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(other_signals); i++)
		sigaddset(&watched, other_signals[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&watched, number);
	sigprocmask(SIG_BLOCK, &watched, &inherited_mask);
	signal(SIGCHLD, SIG_DFL);
	/* A failed write is an error to report, not a reason to die. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static void child_prepare(void *data)
{
	const struct launch *launch = data;

	for (int number = 1; number < NSIG; number++)
		signal(number, sigismember(&inherited_ignores, number) == 1 ? SIG_IGN : SIG_DFL);
	sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
	/* The one signal that cannot be passed on. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (launch->in_child)
		launch->in_child();
}

static bool child_start(struct launch *launch, GError **error)
{
	guint count = g_strv_length(launch->command);
	g_autofree char **argv = g_new0(char *, count + 2);
	g_autoptr(GError) problem = NULL;

	argv[0] = launch->program;
	for (guint i = 0; i < count; i++)
		argv[i + 1] = launch->command[i];
	/* MPI launchers and make hand descriptors down. */
	return g_spawn_async(NULL, argv, launch->environment,
			     G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD |
				     G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
			     child_prepare, launch, &launch->pid, &problem) ||
	       error_set_status(error, STATUS_CANNOT_RUN, "%s", problem->message);
}

/* Waits for one tick at most. Returns a signal that is meant for the command, or 0. */
static int signal_wait(const struct launch *launch, bool *stop)
{
	siginfo_t info;
	int number = sigtimedwait(&watched, &info, &(struct timespec){ .tv_nsec = TICK_NS });

	if (launch->tick)
		launch->tick(launch->data);
	if (number < 0 || number == SIGCHLD)
		return 0;
	if (sigismember(&stopping, number))
		interrupted = *stop = true;
	/* The terminal has signalled the whole group, but a hang-up goes to the session's leader.
	 */
	if (info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT))
		return 0;
	return info.si_pid == launch->pid ? 0 : number;
}

static pid_t any_wait(const struct launch *launch, int *status)
{
	pid_t pid = waitpid(-1, status, WNOHANG | __WALL);

	if (pid > 0 && launch->waited)
		launch->waited(pid, *status, launch->data);
	return pid;
}

static int child_wait(const struct launch *launch, bool *stop)
{
	for (gint64 spin_until = 0;;) {
		int status;
		pid_t ended = any_wait(launch, &status);

		if (ended == launch->pid && !WIFSTOPPED(status))
			return status;

		/* A traced program soon stops again, and waking from a sleep would take longer. */
		if (ended > 0 && WIFSTOPPED(status))
			spin_until = g_get_monotonic_time() + SPIN_US;
		if (ended <= 0 && g_get_monotonic_time() < spin_until) {
			sched_yield();
			continue;
		}

		int number = ended > 0 ? 0 : signal_wait(launch, stop);
		if (number)
			kill(launch->pid, number);
	}
}

/* Sends a signal (0: none) to the orphans that are not daemons. Returns how many there are. */
static int orphans_signal(const struct launch *launch, int number)
{
	g_autofree char *children = NULL;
	int count = 0;
	int status;
	char *at;

	while (any_wait(launch, &status) > 0)
		;
	if (!g_file_get_contents("/proc/thread-self/children", &children, NULL, NULL))
		return 0;
	at = children;
	for (pid_t pid; (pid = (pid_t)strtol(at, &at, 10)) > 0;) {
		if (getsid(pid) == getsid(0)) {
			kill(pid, number);
			count++;
		}
	}
	return count;
}

static void orphans_wait(const struct launch *launch, bool *stop)
{
	gint64 patient_until = g_get_monotonic_time() + PATIENCE_US;

	for (int number = 0; orphans_signal(launch, number) > 0 && !*stop;) {
		if (g_get_monotonic_time() > patient_until) {
			say("waiting for processes that %s left running; Ctrl-C reports what there is",
			    launch->command[0]);
			patient_until = G_MAXINT64;
		}
		number = signal_wait(launch, stop);
	}
}

bool launch_run(struct launch *launch, int *status, GError **error)
{
	bool stop = false;

	signals_take_over();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (!child_start(launch, error))
		return false;

	int ending = child_wait(launch, &stop);
	fatal_signal = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
	*status = fatal_signal ? SIGNAL_STATUS + fatal_signal : WEXITSTATUS(ending);
	/* After a failure, what is left may be waiting for the dead for ever. */
	if (*status == 0)
		orphans_wait(launch, &stop);
	else if (!stop && orphans_signal(launch, 0) > 0)
		say("%s failed, so the processes that it left running are not waited for",
		    launch->command[0]);
	progress_clear();
	return true;
}

bool launch_interrupted(void)
{
	sigset_t pending;

	sigpending(&pending);
	sigandset(&pending, &pending, &stopping);
	return interrupted || !sigisemptyset(&pending);
}

bool launch_await_interrupt(long nanoseconds)
{
	bool has_come =
		sigtimedwait(&stopping, NULL, &(struct timespec){ .tv_nsec = nanoseconds }) > 0;

	interrupted |= has_come;
	return has_come;
}

int launch_exit_status(int status)
{
	sigset_t only;

	if (!fatal_signal || status != SIGNAL_STATUS + fatal_signal)
		return status;
	fflush(NULL);
	/* A core file of ours would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(fatal_signal, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, fatal_signal);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(fatal_signal);
	return status;
}
