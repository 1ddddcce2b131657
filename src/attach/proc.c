#include "attach/proc.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

char *proc_read(int id, const char *file)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", id, file);
	g_autoptr(GError) error = NULL;
	char *contents;

	if (g_file_get_contents(path, &contents, NULL, &error))
		return contents;
	errno = error->code == G_FILE_ERROR_ACCES || error->code == G_FILE_ERROR_PERM ? EACCES
										      : ESRCH;
	return NULL;
}

/* What follows "\nNAME:" and its tab, or an empty line. */
static const char *field(const char *status, const char *name)
{
	const char *found = strstr(status, name);

	return found ? found + strlen(name) + 1 : "\n";
}

static uint64_t number(const char *status, const char *name, unsigned int base)
{
	return g_ascii_strtoull(field(status, name), NULL, base);
}

static int last_number(const char *line, int fallback)
{
	const char *last = line + strcspn(line, "\n");

	while (last > line && g_ascii_isdigit(last[-1]))
		last--;
	return g_ascii_isdigit(*last) ? (int)g_ascii_strtoll(last, NULL, 10) : fallback;
}

bool proc_read_status(int id, struct proc_status *status)
{
	g_autofree char *text = proc_read(id, "status");
	const char *features;
	const char *name;

	if (!text)
		return false;
	features = field(text, "\nx86_Thread_features:");
	name = field(text, "Name:");
	*status = (struct proc_status){
		.state = *field(text, "\nState:"),
		.process = (int)number(text, "\nTgid:", 10),
		.parent = (int)number(text, "\nPPid:", 10),
		.tracer = (int)number(text, "\nTracerPid:", 10),
		.inner_pid = last_number(field(text, "\nNSpid:"), id),
		.uid = (unsigned int)number(text, "\nUid:", 10),
		.gid = (unsigned int)number(text, "\nGid:", 10),
		.has_strict_seccomp = number(text, "\nSeccomp:", 10) == 1,
		.has_shadow_stack =
			g_strstr_len(features, (gssize)strcspn(features, "\n"), "shstk"),
	};
	g_strlcpy(status->name, name, MIN(sizeof(status->name), strcspn(name, "\n") + 1));
	return true;
}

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
	g_autoptr(GArray) all = list_ids("/proc");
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
