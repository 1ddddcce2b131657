/* Reads a process through /proc and process_vm_readv, neither of which stops it. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/remote.h"
#include "cli/doctor/examine.h"
#include "elf/intern.h"
#include "report/error.h"
#include "unwind/space.h"

enum {
	COMMAND_SHOWN = 72,
	/* Bounds on a damaged environment, far above what exec accepts. */
	VARIABLES_MAX = 1 << 20,
	VARIABLE_SIZE_MAX = 1 << 24,
};

struct walk {
	struct patient *patient;
	const char *program_path;
	struct mapping first; /* of the file whose mappings are passing; its path is stale */
	struct shim *shim;    /* if that file is one */
	uintptr_t environ_address;
};

static const char *proc_path(pid_t pid, const char *entry)
{
	return phrase("/proc/%d/%s", (int)pid, entry);
}

/* Reads a file of strings that each end with a zero byte. */
static char **read_strings(pid_t pid, const char *entry)
{
	GPtrArray *strings = g_ptr_array_new();
	g_autofree char *bytes = NULL;
	size_t size = 0;

	g_file_get_contents(proc_path(pid, entry), &bytes, &size, NULL);
	for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
		g_ptr_array_add(strings, g_strdup(bytes + at));
	g_ptr_array_add(strings, NULL);
	return (char **)g_ptr_array_free(strings, FALSE);
}

static const char *read_command(pid_t pid)
{
	g_auto(GStrv) words = read_strings(pid, "cmdline");
	g_autofree char *line = g_strjoinv(" ", words);
	g_autofree char *shown =
		g_utf8_make_valid(line + (words[0] ? path_basename(words[0]) - words[0] : 0), -1);

	if (g_utf8_strlen(g_strchomp(g_strdelimit(shown, "\n\t", ' ')), -1) <= COMMAND_SHOWN)
		return intern(shown);
	*g_utf8_offset_to_pointer(shown, COMMAND_SHOWN) = '\0';
	return phrase("%s...", shown);
}

static bool is_same_as_ours(pid_t pid, const char *entry)
{
	struct stat theirs;
	struct stat ours;

	return stat(proc_path(pid, entry), &theirs) != 0 ||
	       stat(proc_path(getpid(), entry), &ours) != 0 ||
	       (theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino);
}

static bool is_program(const struct walk *walk, const struct mapping *mapping)
{
	return g_strcmp0(walk->program_path, mapping->deleted
						     ? phrase("%s (deleted)", mapping->path)
						     : mapping->path) == 0;
}

static const struct library *mapped_library(const struct walk *walk, const struct mapping *mapping)
{
	const int pid = walk->patient->pid;
	const char *identity = phrase("%ju:%ju", (uintmax_t)mapping->device, mapping->inode);
	g_autofree char *source = NULL;

	if (is_program(walk, mapping))
		source = g_strdup_printf("/proc/%d/exe", pid);
	else if (mapping->deleted) /* this takes root */
		source = g_strdup_printf("/proc/%d/map_files/%jx-%jx", pid, mapping->start,
					 mapping->end);
	else
		source = g_strdup_printf("/proc/%d/root%s", pid, mapping->path);
	/* After a chroot, maps shows paths from our root and not from the process's. */
	return library_get(mapping->path, identity,
			   mapping->deleted || access(source, F_OK) == 0 ? source : mapping->path);
}

static void note_code(struct walk *walk, const struct mapping *mapping)
{
	const struct library *library = mapped_library(walk, mapping);
	const struct image image = { library, walk->first.start, NULL };
	struct shim *shim;

	/* Compilers at run time map code that is no library. */
	if (g_error_matches(library->error, ELF_FILE_ERROR, ELF_FILE_ERROR_NOT_ELF))
		return;
	if (is_program(walk, mapping))
		walk->patient->program = library;
	/* A program that uses environ has the copy that counts. */
	if (library->environ_offset && (!walk->environ_address || is_program(walk, mapping)))
		walk->environ_address = walk->first.start + library->environ_offset;
	if (library->loader_hook_offset)
		walk->patient->loader_hook = walk->first.start + library->loader_hook_offset;
	/* Whatever else defines them wraps those of libc, which is the one with an environ. */
	for (size_t i = 0; library->environ_offset && i < EXEC_FUNCTIONS; i++) {
		if (library->exec_offsets[i])
			walk->patient->exec_functions[i] =
				walk->first.start + library->exec_offsets[i];
	}
	if (library->shim || library->registers || library->is_sdk)
		g_ptr_array_add(walk->patient->images, g_memdup2(&image, sizeof(image)));
	shim = patient_add_library(walk->patient, library);
	if (shim)
		walk->shim = shim;
}

static void keep_reason(const struct reason *reason, void *journal)
{
	g_ptr_array_add(journal,
			g_memdup2(reason, sizeof(*reason) + reason->texts_size + REASON_TEXTS));
}

static void read_journal(struct walk *walk, const struct mapping *mapping)
{
	struct patient *patient = walk->patient;
	struct anchor anchor;
	int error = remote_find_anchor(patient->pid, mapping, &anchor);

	if (!error) {
		walk->shim->is_ours = true;
		walk->shim->version = intern(anchor.version);
		error = remote_walk_reasons(patient->pid, &anchor, keep_reason, patient->journal);
	}
	if (error && error != -ENOENT)
		patient->memory_error = -error;
}

static bool visit_mapping(const struct mapping *mapping, void *data)
{
	struct walk *walk = data;

	if (mapping->path[0] != '/')
		return false;
	if (mapping->inode != walk->first.inode || mapping->device != walk->first.device) {
		walk->first = *mapping;
		walk->shim = NULL;
	}
	if (mapping->executable)
		note_code(walk, mapping);
	if (walk->shim)
		read_journal(walk, mapping);
	return false;
}

/* A string may end just before a page that is not there. */
static char *read_remote_string(struct space *space, uintptr_t address)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (const char *bytes;
	     text->len < VARIABLE_SIZE_MAX && (bytes = (const char *)space_view(space, address));) {
		size_t size = SPACE_PAGE - address % SPACE_PAGE;
		size_t length = strnlen(bytes, size);

		g_string_append_len(text, bytes, (gssize)length);
		if (length < size)
			return g_string_free(g_steal_pointer(&text), FALSE);
		address += size;
	}
	return NULL;
}

/* /proc/PID/environ lacks what setenv has done since. Returns null if this cannot be read. */
static char **read_environment(pid_t pid, uintptr_t environ_address)
{
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
	g_autofree void *copies = g_malloc_n(SPACE_SLOTS, SPACE_PAGE);
	struct space space = { .pid = pid, .copies = copies };
	uintptr_t slot, entry;

	if (!space_word(&space, environ_address, &slot))
		return NULL;
	for (; entries->len < VARIABLES_MAX && space_word(&space, slot, &entry);
	     slot += sizeof(entry)) {
		char *copy = entry ? read_remote_string(&space, entry) : NULL;

		g_ptr_array_add(entries, copy);
		if (!copy)
			return entry ? NULL : (char **)g_ptr_array_steal(entries, NULL);
	}
	return NULL;
}

static void refuse(pid_t pid, int number, GError **error)
{
	const char *why =
		number == ENOENT || number == ESRCH ? "there is no such process"
		: number == EACCES || number == EPERM
			? "it is another user's or has raised its privileges; run the doctor as that user or as root"
		: number ? g_strerror(number)
			 : "it has ended, or is a kernel thread";

	g_set_error(error, ROCREG_ERROR, STATUS_FAILED, "cannot examine process %d: %s", (int)pid,
		    why);
}

struct patient *examine_process(pid_t thread, GError **error)
{
	struct patient *patient = patient_new();
	const char *folder = phrase_take(g_file_read_link(proc_path(thread, "cwd"), NULL));
	struct walk walk = {
		.patient = patient,
		.program_path = phrase_take(g_file_read_link(proc_path(thread, "exe"), NULL)),
	};
	int result;

	patient->pid = thread;
	result = maps_walk(thread, visit_mapping, &walk);
	if (result < 0 || patient->libraries->len == 0) {
		refuse(thread, -result, error);
		patient_free(patient);
		return NULL;
	}
	examine_amd_registry(patient);
	patient->life = LIFE_RUNNING;
	patient->command = read_command(thread);
	patient->folder = folder ? folder : "/";
	patient->has_foreign_root =
		!is_same_as_ours(thread, "root") || !is_same_as_ours(thread, "ns/mnt");
	patient_set_environment(patient, read_strings(thread, "environ"),
				read_environment(thread, walk.environ_address));
	return patient;
}
