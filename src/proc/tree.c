/* Which processes and threads there are. */
#include <unistd.h>

#include "proc/proc.h"

static GArray *list_ids(const char *path)
{
	GArray *ids = g_array_new(FALSE, FALSE, sizeof(int));
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		int id = (int)g_ascii_strtoll(name, NULL, 10);

		if (id > 0)
			g_array_append_val(ids, id);
	}
	return ids;
}

GArray *proc_processes(void)
{
	return list_ids("/proc");
}

GArray *proc_threads(int pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);

	return list_ids(path);
}

int proc_live_thread(int pid)
{
	g_autoptr(GArray) threads = proc_threads(pid);
	struct proc_status status;

	for (guint i = 0; i < threads->len; i++) {
		int thread = g_array_index(threads, int, i);

		if (proc_read_status(thread, &status) && status.state != 'Z' && status.state != 'X')
			return thread;
	}
	return 0;
}

/* From each process's parent, as task/TID/children is a kernel option. */
static GHashTable *children_by_parent(void)
{
	GHashTable *children =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_autoptr(GArray) all = proc_processes();
	struct proc_status status;

	for (guint i = 0; i < all->len; i++) {
		int pid = g_array_index(all, int, i);
		GArray *siblings;

		if (pid == getpid() || !proc_read_status(pid, &status))
			continue;
		siblings = g_hash_table_lookup(children, GINT_TO_POINTER(status.parent));
		if (!siblings) {
			siblings = g_array_new(FALSE, FALSE, sizeof(int));
			g_hash_table_insert(children, GINT_TO_POINTER(status.parent), siblings);
		}
		g_array_append_val(siblings, pid);
	}
	return children;
}

GArray *proc_tree(int root)
{
	g_autoptr(GHashTable) children = children_by_parent();
	GArray *tree = g_array_new(FALSE, FALSE, sizeof(int));

	g_array_append_val(tree, root);
	for (guint i = 0; i < tree->len; i++) {
		void *parent = GINT_TO_POINTER(g_array_index(tree, int, i));
		const GArray *next = g_hash_table_lookup(children, parent);

		if (next)
			g_array_append_vals(tree, next->data, next->len);
		g_hash_table_remove(children, parent);
	}
	return tree;
}
