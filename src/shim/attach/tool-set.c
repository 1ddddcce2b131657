#include "shim/attach/tool-set.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/finder.h"
#include "base/tool-list.h"
#include "shim/tool-loader.h"

struct loading {
	struct tool_set *set;
	const struct session_request *request;
	struct attach_reply *reply;
};

/*
 * The loader takes a name that it has seen for the same library, whatever file has the name now.
 * This makes a path unlike all before it, with a count spelt in "/" and "./" before its last part.
 */
static struct tool *open_afresh(struct finder_request *request, const char *path)
{
	static uint32_t count;
	const char *file = path_basename(path);
	char fresh[PATH_MAX + 2 * 32];
	char *end = fresh;
	struct tool *tool;

	end += span_copy((struct span){ path, file - path }, fresh, PATH_MAX) ? file - path : 0;
	for (uint32_t bits = ++count; bits; bits >>= 1)
		end = stpcpy(end, bits & 1 ? "./" : "/");
	span_copy(span_of(file), end, fresh + sizeof(fresh) - end);
	request->name = fresh;
	tool = tool_loader_open(request);
	request->name = NULL;
	return tool;
}

/* Its author may have rebuilt it since the last attach. */
static struct tool *open_current(struct finder_request *request)
{
	struct tool *tool = tool_loader_open(request);
	struct stat file;

	if (!tool || request->name[0] != '/' || stat(request->name, &file) != 0)
		return tool;
	if (tool->inode && tool->inode != file.st_ino)
		return open_afresh(request, request->name);
	tool->inode = file.st_ino;
	return tool;
}

static bool add(struct loading *loading, struct tool *tool)
{
	struct tool_set *set = loading->set;
	const char *import;
	bool missing;

	for (size_t i = 0; i < set->count; i++) {
		if (set->members[i] == tool)
			return true;
	}
	/* Whatever becomes of this attach, the next registration must not start it. */
	if (tool->state == TOOL_FOUND)
		tool->state = TOOL_SKIPPED;
	if (set->count == ARRAY_SIZE(set->members))
		return reply_refuse(loading->reply, ATTACH_BAD_REQUEST,
				    "more than %zu tools are named", set->count);

	import = tool_loader_sdk_import(tool, &missing);
	if (import && missing && starts_with(import, "rocprofiler_register_"))
		return reply_refuse(loading->reply, ATTACH_BAD_TOOL,
				    "%s needs %s, which its shim lacks; update that",
				    tool_path(tool), import);
	set->members[set->count++] = tool;
	set->needs_sdk |= import || tool->state == TOOL_WITH_SDK || tool_loader_links_sdk(tool);
	return true;
}

static bool load_item(const char *item, bool last_try, void *data)
{
	struct loading *loading = data;
	struct finder_request request = {
		.name = item,
		.symbol = TOOL_SYMBOL,
		.other_symbol = TOOL_ATTACH_SYMBOL,
	};
	size_t file = item[0] == ATTACH_PASSED_FILE ? (size_t)(item[1] - '0') : SIZE_MAX;
	struct tool *tool;
	char path[32];

	if (loading->reply->verdict != ATTACH_DONE)
		return true;
	if (file < loading->request->file_count) {
		snprintf(path, sizeof(path), "/proc/self/fd/%d", loading->request->files[file]);
		tool = open_afresh(&request, path);
	} else {
		tool = open_current(&request);
	}
	if (tool)
		add(loading, tool);
	else if (last_try)
		reply_refuse(loading->reply, ATTACH_BAD_TOOL,
			     "it cannot load the tool %s: %s; name a tool library that it can read",
			     item, request.error);
	return tool != NULL;
}

bool tool_set_load(struct tool_set *set, const char *list, const struct session_request *request,
		   struct attach_reply *reply)
{
	struct loading loading = { set, request, reply };

	*set = (struct tool_set){ 0 };
	tool_list_walk(span_trim(span_of(list)), load_item, &loading);
	if (reply->verdict == ATTACH_DONE && !set->count)
		reply_refuse(reply, ATTACH_BAD_TOOL, "no tool is named");
	return reply->verdict == ATTACH_DONE;
}
