#include "attach/group.h"

struct group *group_attach(int pid, bool with_descendants, const struct attach_order *order)
{
	g_autoptr(GArray) pids = with_descendants && pid > 0 ? proc_tree(pid) : NULL;
	struct group *group = g_new0(struct group, 1);

	group->count = pids ? pids->len : 1;
	group->members = g_new0(struct group_member, group->count);
	for (size_t i = 0; i < group->count; i++) {
		struct group_member *member = &group->members[i];

		member->pid = pids ? g_array_index(pids, int, i) : pid;
		member->attachment = attachment_open(member->pid, order, &member->error);
	}
	return group;
}

bool group_member_is_skipped(const struct group *group, const struct group_member *member)
{
	return group->count > 1 &&
	       (g_error_matches(member->error, ATTACH_ERROR, ATTACH_ERROR_NO_SHIM) ||
		g_error_matches(member->error, ATTACH_ERROR, ATTACH_ERROR_NO_PROCESS));
}

size_t group_count_attached(const struct group *group)
{
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++)
		count += group->members[i].attachment != NULL;
	return count;
}

bool group_detach(struct group *group)
{
	bool all_well = true;

	for (size_t i = 0; i < group->count; i++) {
		if (group->members[i].attachment)
			attachment_begin_close(group->members[i].attachment);
	}
	for (size_t i = 0; i < group->count; i++) {
		struct group_member *member = &group->members[i];

		g_clear_error(&member->error);
		if (member->attachment &&
		    !attachment_close(g_steal_pointer(&member->attachment), &member->error))
			all_well = false;
	}
	return all_well;
}

void group_free(struct group *group)
{
	group_detach(group);
	for (size_t i = 0; i < group->count; i++)
		g_clear_error(&group->members[i].error);
	g_free(group->members);
	g_free(group);
}
