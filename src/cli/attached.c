#include "cli/attached.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "attach/group.h"
#include "cli/command.h"
#include "report/progress.h"

#define TICK_MS 100

enum {
	WATCH_SIGNALS,
	WATCH_INPUT,
	WATCH_TARGETS
};

static enum attached_result report_attach(struct group *group, GError **error)
{
	enum attached_result result = ATTACHED_ALL;

	if (group->count == 1 && group->members[0].error) {
		g_propagate_error(error, g_steal_pointer(&group->members[0].error));
		return ATTACHED_NONE;
	}
	for (size_t i = 0; i < group->count; i++) {
		const struct group_member *member = &group->members[i];

		if (!member->error) {
			say("attached to process %d", member->pid);
		} else if (group_member_is_skipped(group, member)) {
			say("skipped: %s", member->error->message);
		} else {
			say("%s", member->error->message);
			result = ATTACHED_SOME;
		}
	}
	if (group_count_attached(group))
		return result;
	g_set_error(error, ROCREG_ERROR, STATUS_FAILED,
		    "neither process %d nor any of its descendants could be attached to",
		    group->members[0].pid);
	return ATTACHED_NONE;
}

/* Reading the terminal from the background would stop us. */
static bool may_read_input(void)
{
	return !isatty(STDIN_FILENO) || tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static bool user_has_asked(struct pollfd *watches)
{
	struct signalfd_siginfo signal;
	char typed = 0;

	if (watches[WATCH_SIGNALS].revents)
		return read(watches[WATCH_SIGNALS].fd, &signal, sizeof(signal)) > 0;
	/* The end of the input, as from /dev/null, is no Enter. */
	if (watches[WATCH_INPUT].revents &&
	    (!may_read_input() || read(STDIN_FILENO, &typed, 1) != 1))
		watches[WATCH_INPUT].fd = -1;
	return typed == '\n';
}

static size_t count_living(const struct group *group, struct pollfd *targets)
{
	size_t living = 0;

	for (size_t i = 0; i < group->count; i++) {
		if (targets[i].revents) {
			say("process %d has ended", group->members[i].pid);
			targets[i].fd = -1;
		}
		living += targets[i].fd >= 0;
	}
	return living;
}

static void wait_for_end(const struct attached_plan *plan, const struct group *group, int signals)
{
	const gint64 deadline = plan->seconds > 0 ? g_get_monotonic_time() +
							    (gint64)(plan->seconds * G_USEC_PER_SEC)
						  : G_MAXINT64;
	const size_t count = WATCH_TARGETS + group->count;
	struct pollfd *watches = g_new0(struct pollfd, count);

	watches[WATCH_SIGNALS].fd = signals;
	/* With a time given, piped input belongs to the script that runs us. */
	watches[WATCH_INPUT].fd = plan->seconds == 0 || isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
	for (size_t i = 0; i < group->count; i++) {
		const struct attachment *attachment = group->members[i].attachment;

		watches[WATCH_TARGETS + i].fd = attachment ? attachment_fd(attachment) : -1;
	}
	for (size_t i = 0; i < count; i++)
		watches[i].events = POLLIN;

	if (plan->seconds == 0)
		say("press Enter or Ctrl-C to detach");
	for (gint64 left; (left = deadline - g_get_monotonic_time()) > 0;) {
		int ready = poll(watches, count, (int)MIN(left / 1000 + 1, TICK_MS));

		if (ready > 0 &&
		    (user_has_asked(watches) || !count_living(group, watches + WATCH_TARGETS)))
			break;
		if (plan->tick)
			plan->tick(plan->data);
	}
	progress_clear();
	g_free(watches);
}

static bool detach(struct group *group)
{
	bool all_well = group_detach(group);

	for (size_t i = 0; i < group->count; i++) {
		if (group->members[i].error)
			say("%s", group->members[i].error->message);
	}
	if (all_well)
		say("detached");
	return all_well;
}

/* Each target takes a descriptor. */
static void allow_many_targets(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

enum attached_result attached_run(const struct attached_plan *plan, GError **error)
{
	enum attached_result result;
	struct group *group;
	sigset_t stopping;
	sigset_t before;
	int signals;

	allow_many_targets();
	signal(SIGPIPE, SIG_IGN);
	group = group_attach(plan->pid, plan->with_descendants, &plan->order);

	sigemptyset(&stopping);
	sigaddset(&stopping, SIGHUP);
	sigaddset(&stopping, SIGINT);
	sigaddset(&stopping, SIGTERM);
	sigprocmask(SIG_BLOCK, &stopping, &before);
	signals = signalfd(-1, &stopping, SFD_CLOEXEC);
	result = report_attach(group, error);
	if (result != ATTACHED_NONE)
		wait_for_end(plan, group, signals);
	close(signals);
	sigprocmask(SIG_SETMASK, &before, NULL);

	if (result != ATTACHED_NONE && !detach(group) && result == ATTACHED_ALL)
		result = ATTACHED_DETACH_PENDING;
	group_free(group);
	return result;
}
