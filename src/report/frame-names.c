#include "report/frame-names.h"

#include "base/macro.h"
#include "elf/debuginfo.h"
#include "elf/intern.h"

struct frame_names {
	bool with_lines;
	int pid;
	GHashTable *files; /* by build ID and path */
	GPtrArray *problems;
};

struct code_file {
	bool with_lines;
	const char *label; /* for code without a name */
	struct debuginfo *info;
	GHashTable *frames; /* from an address to its names, outermost first, then null */
};

static void file_free(void *data)
{
	struct code_file *file = data;

	g_clear_pointer(&file->info, debuginfo_close);
	g_hash_table_unref(file->frames);
	g_free(file);
}

struct frame_names *frame_names_new(bool with_lines, int pid)
{
	struct frame_names *names = g_new(struct frame_names, 1);

	*names = (struct frame_names){
		.with_lines = with_lines,
		.pid = pid,
		.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free),
		.problems = g_ptr_array_new_with_free_func(g_free),
	};
	return names;
}

void frame_names_free(struct frame_names *names)
{
	g_hash_table_unref(names->files);
	g_ptr_array_unref(names->problems);
	g_free(names);
}

const GPtrArray *frame_names_problems(const struct frame_names *names)
{
	return names->problems;
}

static struct debuginfo *info_open(struct frame_names *names, const char *path,
				   const uint8_t *build_id, size_t build_id_size)
{
	g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", names->pid, path);
	g_autofree char *program = g_strdup_printf("/proc/%d/exe", names->pid);
	struct debuginfo *info = NULL;
	g_autoptr(GError) error = NULL;

	/* Without a build ID, nothing would tell our file of that name from the process's. */
	if (names->pid && !build_id_size)
		info = debuginfo_open(inside, NULL, 0, NULL);
	if (!info)
		info = debuginfo_open(path, build_id, build_id_size, &error);
	if (!info && names->pid && build_id_size)
		info = debuginfo_open(inside, build_id, build_id_size, NULL);
	/* A program that has been rebuilt since it started. */
	if (!info && names->pid && build_id_size)
		info = debuginfo_open(program, build_id, build_id_size, NULL);
	if (!info)
		g_ptr_array_add(names->problems, g_strdup(error->message));
	return info;
}

struct code_file *frame_names_file(struct frame_names *names, const char *path,
				   const uint8_t *build_id, size_t build_id_size)
{
	g_autofree char *id = g_base64_encode(build_id, build_id_size);
	g_autofree char *key = g_strconcat(id, " ", path, NULL);
	struct code_file *file = g_hash_table_lookup(names->files, key);

	if (file)
		return file;

	g_autofree char *label = g_strdup_printf("[%s]", path_basename(path));
	bool is_agent = streq(path_basename(path), "librocreg-agent.so");

	file = g_new0(struct code_file, 1);
	file->with_lines = names->with_lines;
	file->label = intern(is_agent ? "[rocreg]" : path[0] == '[' ? path : label);
	file->frames = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	if (path[0] == '/' && !is_agent)
		file->info = info_open(names, path, build_id, build_id_size);
	g_hash_table_insert(names->files, g_steal_pointer(&key), file);
	return file;
}

static const char *frame_name(const struct code_file *file, const struct source_frame *frame)
{
	const char *function = frame->function ? frame->function : file->label;

	if (!file->with_lines || !frame->file || frame->line <= 0)
		return function;

	g_autofree char *name =
		g_strdup_printf("%s (%s:%d)", function, path_basename(frame->file), frame->line);
	return intern(name);
}

static const char **names_at(struct code_file *file, uint64_t address)
{
	const char **names = g_hash_table_lookup(file->frames, (void *)address);

	if (names)
		return names;

	const GArray *frames = debuginfo_lookup(file->info, address);
	names = g_new0(const char *, frames->len + 1);
	for (guint i = 0; i < frames->len; i++)
		names[frames->len - 1 - i] =
			frame_name(file, &g_array_index(frames, struct source_frame, i));
	g_hash_table_insert(file->frames, (void *)address, names);
	return names;
}

struct profile_node *frame_names_descend(struct code_file *file, uint64_t address,
					 struct profile *profile, struct profile_node *caller)
{
	const char *unnamed[] = { file->label, NULL };

	for (const char **name = file->info ? names_at(file, address) : unnamed; *name; name++) {
		/* Nameless frames in a row say no more than one. */
		if (*name != file->label || caller->name != file->label)
			caller = profile_descend(profile, caller, *name);
	}
	return caller;
}
