/* A live process tree. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/doctor/examine.h"

pid_t examine_find_leader(pid_t thread)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", (int)thread);
	g_autofree char *status = NULL;
	const char *field =
		g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nTgid:") : NULL;

	return field ? (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10) : 0;
}

static GDir *open_threads(pid_t pid)
{
	return g_dir_open(phrase("/proc/%d/task", (int)pid), 0, NULL);
}

static void add_children(GArray *pids, pid_t pid)
{
	g_autoptr(GDir) threads = open_threads(pid);

	for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
		g_autofree char *path = g_strdup_printf("/proc/%d/task/%s/children", pid, thread);
		g_autofree char *children = NULL;
		char *at;

		if (!g_file_get_contents(path, &children, NULL, NULL))
			continue;
		at = children;
		for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;) {
			if (child != getpid())
				g_array_append_val(pids, child);
		}
	}
}

GArray *examine_list_descendants(pid_t pid)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	add_children(pids, pid);
	for (guint i = 0; i < pids->len; i++)
		add_children(pids, g_array_index(pids, pid_t, i));
	return pids;
}

/* Once the main thread has ended, only the others show the process's memory. */
static struct patient *examine_any_thread(pid_t pid, GError **error)
{
	g_autoptr(GDir) threads = open_threads(pid);

	for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
		struct patient *patient = examine_process((pid_t)strtol(thread, NULL, 10), NULL);

		if (patient) {
			patient->pid = pid;
			return patient;
		}
	}
	return examine_process(pid, error);
}

bool examine_pid(struct visit *visit, pid_t pid, GError **error)
{
	const pid_t leader = examine_find_leader(pid);
	struct patient *patient = examine_any_thread(leader ? leader : pid, error);
	g_autoptr(GArray) descendants = NULL;

	if (!patient)
		return false;
	visit->root = patient->pid;
	visit_admit(visit, patient);
	descendants = examine_list_descendants(visit->root);
	for (guint i = 0; i < descendants->len; i++) {
		patient = examine_any_thread(g_array_index(descendants, pid_t, i), NULL);
		if (patient)
			visit_admit(visit, patient);
	}
	return true;
}
