#include "elf/elf-loader.h"

#include "base/macro.h"

#define ARROW " => "
#define FAILURE "error while loading shared libraries: "

bool elf_loader_can_list(const struct elf_file *file)
{
	/* The loader would run an auditor even for a listing. */
	return file->needed->len > 0 && elf_file_is_native(file) && !file->has_auditor;
}

static char **ask_loader(const struct elf_search *search, const char *path, const char *preload)
{
	const char *library_path =
		search->library_path ? search->library_path : g_getenv("LD_LIBRARY_PATH");
	g_autoptr(elf_file_t) self = elf_file_open("/proc/self/exe", NULL);
	g_autofree char *path_entry = g_strconcat("LD_LIBRARY_PATH=", library_path, NULL);
	g_autofree char *preload_entry = g_strconcat("LD_PRELOAD=", preload, NULL);
	const char *environment[] = { "LD_TRACE_LOADED_OBJECTS=1", path_entry, preload_entry,
				      NULL };
	const char *argv[] = { self ? self->interpreter : NULL, path, NULL };
	g_autofree char *out = NULL;
	g_autofree char *err = NULL;
	g_autofree char *both = NULL;

	if (argv[0])
		g_spawn_sync(search->folder, (char **)argv, (char **)environment, G_SPAWN_DEFAULT,
			     NULL, NULL, &out, &err, NULL, NULL);
	both = g_strconcat(out ? out : "", err, NULL);
	return g_strsplit(both, "\n", -1);
}

/* Cuts "NAME => PATH (0xADDRESS)" down to NAME. Returns PATH, or null if it is not found. */
static const char *cut_entry(char *entry)
{
	char *address = g_strrstr(entry, " (0x");
	char *arrow = strstr(entry, ARROW);

	if (arrow)
		*arrow = '\0';
	if (!address)
		return NULL;
	*address = '\0';
	return arrow ? arrow + strlen(ARROW) : entry;
}

static char *complaint_in(const char *line)
{
	if (strstr(line, FAILURE))
		return g_strdup(strstr(line, FAILURE) + strlen(FAILURE));
	return strstr(line, ": version `") ? g_strdup(strstr(line, ": ") + 2) : NULL;
}

char *elf_loader_list(const struct elf_search *search, const char *path,
		      void (*visit)(const char *name, const char *found, void *data), void *data)
{
	g_auto(GStrv) lines = ask_loader(search, path, NULL);
	char *complaint = NULL;

	for (char **line = lines; *line; line++) {
		const char *found;

		if (**line != '\t') {
			complaint = complaint ? complaint : complaint_in(*line);
			continue;
		}
		found = cut_entry(*line + 1);
		/* The vDSO is no file. */
		if (!found || !starts_with(found, "linux-"))
			visit(*line + 1, found, data);
	}
	return complaint;
}

char *elf_loader_find(const struct elf_search *search, const char *program, const char *name)
{
	g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
	g_auto(GStrv) lines = ask_loader(search, program ? program : own, name);

	for (char **line = lines; *line; line++) {
		const char *found = **line == '\t' ? cut_entry(*line + 1) : NULL;

		if (found && streq(*line + 1, name))
			return g_strdup(found);
	}
	return NULL;
}
