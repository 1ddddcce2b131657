#include "cli/target.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attach/assess.h"
#include "base/macro.h"
#include "base/maps.h"
#include "cli/option-values.h"

struct target_words target_words;

bool target_parse(struct target *target, char **command, GError **error)
{
	const struct target_words *words = &target_words;

	if (!words->pid)
		return !words->duration || error_set_status(error, STATUS_USAGE, "-d needs -p PID");
	if (command[0])
		return error_set_status(error, STATUS_USAGE, "give -p PID or a command, not both");
	return option_parse_pid("-p", words->pid, &target->pid, error) &&
	       (!words->duration ||
		option_parse_time("-d", words->duration, &target->seconds, error));
}

static bool is_session_file(const struct mapping *mapping, UNUSED void *data)
{
	return g_pattern_match_simple("*/rocreg-*/" SESSION_FILE, mapping->path);
}

/* The agent serves one recording at a time. */
static bool check_unrecorded(GArray *pids, GError **error)
{
	for (guint i = 0; i < pids->len; i++) {
		int pid = g_array_index(pids, int, i);

		if (maps_walk(pid, is_session_file, NULL) > 0)
			return error_set(
				error,
				"process %d is being recorded already: another rocreg has started it or is attached to it",
				pid);
	}
	return true;
}

/* Returns a live thread of the first process that can be attached to, or 0. */
static int first_attachable(struct target *target, GArray *pids)
{
	for (guint i = 0; i < pids->len; i++) {
		g_auto(attach_target_t) assessed = { 0 };

		if (!attach_assess(g_array_index(pids, int, i), &assessed, NULL))
			continue;
		target->user = assessed.status.uid;
		target->group = assessed.status.gid;
		target->is_other_user = target->user != geteuid();
		return assessed.thread;
	}
	return 0;
}

static bool sees_our_temporary_folder(const char *root)
{
	g_autofree char *ours = g_canonicalize_filename(g_get_tmp_dir(), NULL);
	g_autofree char *theirs = g_strconcat(root, ours, NULL);
	struct stat our_status, their_status;

	return stat(ours, &our_status) == 0 && stat(theirs, &their_status) == 0 &&
	       our_status.st_dev == their_status.st_dev && our_status.st_ino == their_status.st_ino;
}

/* A link in the target's files would be followed through ours, so none is. */
static int place_open(const char *root, const char *place)
{
	g_auto(GStrv) names = g_strsplit(place + 1, "/", -1);
	int fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);

	for (char **name = names; *name && fd >= 0; name++) {
		int inner = openat(fd, *name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		close(fd);
		fd = inner;
	}
	return fd;
}

struct recording *target_create_recording(struct target *target, GError **error)
{
	/* Containers often have only the second to write in. */
	static const char *const places[] = { "/tmp", "/dev/shm" };
	g_autoptr(GArray) pids = proc_tree(target->pid);

	if (!check_unrecorded(pids, error))
		return NULL;

	int thread = first_attachable(target, pids);
	g_autofree char *root = g_strdup_printf("/proc/%d/root", thread);
	struct recording *recording = NULL;

	/* If there is no such process, or we may not look, the attach will say what is wrong. */
	if (!target->is_other_user && (access(root, X_OK) != 0 || sees_our_temporary_folder(root)))
		return recording_create(error);

	for (size_t i = 0; i < G_N_ELEMENTS(places) && !recording; i++) {
		int fd = place_open(root, places[i]);

		if (fd < 0)
			continue;
		recording = recording_create_at(fd, places[i], NULL);
		close(fd);
	}
	if (!recording)
		g_set_error(
			error, ROCREG_ERROR, STATUS_FAILED,
			"cannot make a folder for records in the /tmp or /dev/shm of process %d; run rocreg as its user, in its container",
			thread);
	return recording;
}
