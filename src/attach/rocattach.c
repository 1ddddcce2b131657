/* The public ROCAttach API: attachments, kept by PID on behalf of the caller. */
#include <stdlib.h>

#include <rocprofiler-sdk-rocattach/rocattach.h>

#include "attach/group.h"
#include "base/log.h"
#include "base/settings.h"

/* Never held across an attach or detach, so one slow target holds up no other. */
static GMutex mutex;
static GHashTable *attachments; /* PID to struct attachment */
static GHashTable *trees;       /* root PID to the GArray of PIDs that were attached */

static void lock(void)
{
	g_mutex_lock(&mutex);
	if (!attachments) {
		attachments = g_hash_table_new(NULL, NULL);
		trees = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	}
}

static void *take(GHashTable **table, int pid)
{
	void *value = NULL;

	lock();
	g_hash_table_steal_extended(*table, GINT_TO_POINTER(pid), NULL, &value);
	g_mutex_unlock(&mutex);
	return value;
}

static void report(enum log_level level, const char *message)
{
	int wanted = settings_parse_log_level(span_trim(span_of(g_getenv("ROCATTACH_LOG_LEVEL"))));

	if ((int)level <= (wanted < 0 ? LOG_LEVEL_WARNING : wanted))
		g_printerr("rocattach: %s\n", message);
}

static rocattach_status_t fail(const GError *error)
{
	report(LOG_LEVEL_ERROR, error->message);
	switch (error->domain == ATTACH_ERROR ? error->code : ATTACH_ERROR_FAILED) {
	case ATTACH_ERROR_NO_PROCESS:
		return ROCATTACH_STATUS_ERROR_PTRACE_PROCESS_NOT_FOUND;
	case ATTACH_ERROR_FORBIDDEN:
		return ROCATTACH_STATUS_ERROR_PTRACE_OPERATION_NOT_PERMITTED;
	case ATTACH_ERROR_TAKEN:
	case ATTACH_ERROR_BAD_ARGUMENT:
		return ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT;
	case ATTACH_ERROR_PTRACE:
		return ROCATTACH_STATUS_ERROR_PTRACE_ERROR;
	case ATTACH_ERROR_UNSUPPORTED:
		return ROCATTACH_STATUS_ERROR_NOT_SUPPORTED;
	default:
		return ROCATTACH_STATUS_ERROR;
	}
}

static rocattach_status_t fail_as_not_attached(int pid, const char *function)
{
	g_autoptr(GError) error = NULL;

	(void)attach_fail(&error, BAD_ARGUMENT, "process %d was not attached with %s", pid,
			  function);
	return fail(error);
}

static void keep(struct group_member *member)
{
	/* An earlier one is of a process that has ended, or the target would have refused. */
	struct attachment *earlier = take(&attachments, member->pid);

	if (earlier)
		attachment_close(earlier, NULL);
	lock();
	g_hash_table_insert(attachments, GINT_TO_POINTER(member->pid),
			    g_steal_pointer(&member->attachment));
	g_mutex_unlock(&mutex);
}

static rocattach_status_t attach(int pid, GArray *attached, bool with_descendants)
{
	const char *tools = secure_getenv("ROCPROF_ATTACH_TOOL_LIBRARY");
	g_auto(GStrv) variables = attach_inherited_variables();
	const struct attach_order order = { .tools = tools ? tools : ATTACH_DEFAULT_TOOL,
					    .variables = variables };
	struct group *group = group_attach(pid, with_descendants, &order);
	const bool any_attached = group_count_attached(group) > 0;
	rocattach_status_t status = ROCATTACH_STATUS_SUCCESS;

	for (size_t i = 0; i < group->count; i++) {
		struct group_member *member = &group->members[i];

		if (member->attachment) {
			keep(member);
			g_array_append_val(attached, member->pid);
		} else if (group_member_is_skipped(group, member) && (any_attached || i > 0)) {
			report(LOG_LEVEL_INFO, member->error->message);
		} else {
			status = fail(member->error);
		}
	}
	group_free(group);
	return status;
}

static rocattach_status_t detach(const GArray *pids)
{
	struct group *group = g_new0(struct group, 1);
	rocattach_status_t status = ROCATTACH_STATUS_SUCCESS;

	group->count = pids->len;
	group->members = g_new0(struct group_member, group->count);
	for (size_t i = 0; i < group->count; i++)
		group->members[i].attachment = take(&attachments, g_array_index(pids, int, i));
	group_detach(group);
	for (size_t i = 0; i < group->count; i++) {
		if (group->members[i].error)
			status = fail(group->members[i].error);
	}
	group_free(group);
	return status;
}

static GArray *pids_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(int));
}

rocattach_status_t rocattach_attach(int pid)
{
	g_autoptr(GArray) attached = pids_new();

	return attach(pid, attached, false);
}

rocattach_status_t rocattach_attach_tree(int pid)
{
	g_autoptr(GArray) attached = pids_new();
	rocattach_status_t status = attach(pid, attached, true);
	g_autoptr(GArray) earlier = take(&trees, pid);

	if (earlier)
		g_array_append_vals(attached, earlier->data, earlier->len);
	lock();
	if (attached->len)
		g_hash_table_insert(trees, GINT_TO_POINTER(pid), g_steal_pointer(&attached));
	g_mutex_unlock(&mutex);
	return status;
}

rocattach_status_t rocattach_detach(int pid)
{
	g_autoptr(GArray) pids = pids_new();
	GHashTableIter iterator;
	void *key;

	lock();
	for (g_hash_table_iter_init(&iterator, attachments);
	     g_hash_table_iter_next(&iterator, &key, NULL);) {
		int held = GPOINTER_TO_INT(key);

		if (pid == 0 || pid == held)
			g_array_append_val(pids, held);
	}
	if (pid == 0)
		g_hash_table_remove_all(trees);
	g_mutex_unlock(&mutex);

	if (pid != 0)
		return pids->len ? detach(pids) : fail_as_not_attached(pid, "rocattach_attach");
	detach(pids);
	return ROCATTACH_STATUS_SUCCESS;
}

rocattach_status_t rocattach_detach_tree(int pid)
{
	g_autoptr(GArray) pids = take(&trees, pid);

	return pids ? detach(pids) : fail_as_not_attached(pid, "rocattach_attach_tree");
}
