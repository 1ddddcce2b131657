/* A live process tree. */
#include "cli/doctor/examine.h"
#include "proc/proc.h"

pid_t examine_find_process(pid_t thread)
{
	struct proc_status status;

	return proc_read_status(thread, &status) ? status.process : thread;
}

static struct patient *examine_live_process(pid_t pid, GError **error)
{
	/* Once the main thread has ended, only the others show the process's memory. */
	const pid_t thread = proc_live_thread(pid);
	struct patient *patient = examine_process(thread ? thread : pid, error);

	if (patient)
		patient->pid = pid;
	return patient;
}

bool examine_pid(struct visit *visit, pid_t pid, GError **error)
{
	struct patient *patient = examine_live_process(examine_find_process(pid), error);
	g_autoptr(GArray) tree = NULL;

	if (!patient)
		return false;
	visit->root = patient->pid;
	visit_admit(visit, patient);
	tree = proc_tree(visit->root);
	for (guint i = 0; i < tree->len; i++) {
		pid = g_array_index(tree, int, i);
		patient = pid == visit->root ? NULL : examine_live_process(pid, NULL);
		if (patient)
			visit_admit(visit, patient);
	}
	return true;
}
