#include "cli/doctor/library.h"

#include <stdlib.h>

#include "base/anchor.h"
#include "base/finder.h"
#include "cli/doctor/phrase.h"
#include "elf/intern.h"

#define REGISTER_SYMBOL "rocprofiler_register_library_api_table"
#define SUBSCRIBE_SYMBOL "rocprofiler_register_subscribe"

static const struct {
	const char *stem;
	const char *name;
} runtimes[] = {
	{ "libamdhip64", "hip" },      { "libhsa-runtime64", "hsa" },
	{ "libroctx64", "roctx" },     { "librocprofiler-sdk-roctx", "roctx" },
	{ "librccl", "rccl" },         { "librocdecode", "rocdecode" },
	{ "librocjpeg", "rocjpeg" },   { "libhipfile", "hipFile" },
	{ "librocshmem", "rocshmem" },
};

/* Libraries that carry a framework's own profiler. */
static const char *const frameworks[] = { "libtorch_cpu", "libtorch_hip", "libkineto" };

/* Wheels rename what they bundle, as in libamdhip64-1a2b3c4d.so.6. */
static bool has_stem(const struct library *library, const char *stem)
{
	const char *rest;

	if (!starts_with(library_name(library), stem))
		return false;
	rest = library_name(library) + strlen(stem);
	if (rest[0] == '-' && strspn(rest + 1, "0123456789abcdef") == 8)
		rest += 9;
	return starts_with(rest, ".so");
}

static void judge_name(struct library *library)
{
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++) {
		if (has_stem(library, runtimes[i].stem))
			library->runtime = runtimes[i].name;
	}
	for (size_t i = 0; i < ARRAY_SIZE(frameworks); i++)
		library->is_framework |= has_stem(library, frameworks[i]);
	library->is_legacy_roctx = has_stem(library, "libroctx64");
}

static void note_export(struct library *library, const struct elf_symbol *symbol)
{
	static const char *const exec_functions[EXEC_FUNCTIONS] = { "execve", "execveat",
								    "fexecve" };
	const uint64_t offset = symbol->address - library->file->first_address;

	for (size_t i = 0; i < EXEC_FUNCTIONS; i++) {
		if (streq(symbol->name, exec_functions[i]))
			library->exec_offsets[i] = offset;
	}
	if (streq(symbol->name, TOOL_SYMBOL))
		library->entry = ENTRY_EXPORTED;
	else if (streq(symbol->name, TOOL_SYMBOL "_attach") && !library->entry)
		library->entry = ENTRY_FOR_ATTACH;
	else if (streq(symbol->name, "rocprofiler_set_api_table"))
		library->sdk_entry_offset = offset;
	else if (streq(symbol->name, SUBSCRIBE_SYMBOL))
		library->shim = SHIM_OURS;
	else if (streq(symbol->name, REGISTER_SYMBOL) && !library->shim)
		library->shim = SHIM_AMD;
	else if (streq(symbol->name, "_dl_debug_state"))
		library->loader_hook_offset = offset;
	else if (streq(symbol->name, "__environ"))
		library->environ_offset = offset;
}

static void note_import(struct library *library, const struct elf_symbol *symbol)
{
	library->registers |= streq(symbol->name, REGISTER_SYMBOL);
	library->starts_itself |= streq(symbol->name, "rocprofiler_force_configure");
	library->needs_our_shim |=
		!symbol->is_weak && (streq(symbol->name, SUBSCRIBE_SYMBOL) ||
				     streq(symbol->name, "rocprofiler_register_hook"));
	library->calls_sdk |= !symbol->is_weak && starts_with(symbol->name, "rocprofiler_") &&
			      !starts_with(symbol->name, "rocprofiler_register_");
}

/* At namespace scope: _Z21name, _ZL21name if static, _ZN4tool21nameE in a namespace. */
static bool is_mangled_entry(const char *name)
{
	return starts_with(name, "_Z") && !starts_with(name, "_ZZ") &&
	       (strstr(name, "21" TOOL_SYMBOL "jPKc") || strstr(name, "21" TOOL_SYMBOL "E") ||
		starts_with(name, "_Z21" TOOL_SYMBOL));
}

static void find_lost_entry(struct library *library, const struct elf_symbol_table *table)
{
	struct elf_symbol symbol;

	for (size_t cursor = 0;
	     !library->entry && elf_symbol_table_next(table, &cursor, &symbol);) {
		if (!symbol.is_defined || !symbol.is_function)
			continue;
		if (streq(symbol.name, TOOL_SYMBOL)) {
			library->entry = library->file->kind == ELF_KIND_PROGRAM ? ENTRY_UNEXPORTED
										 : ENTRY_HIDDEN;
		} else if (is_mangled_entry(symbol.name)) {
			library->entry = ENTRY_MANGLED;
			library->mangled_entry = symbol.name;
		}
	}
}

static void judge_symbols(struct library *library)
{
	const struct elf_file *file = library->file;
	struct elf_symbol symbol;

	for (size_t cursor = 0; elf_symbol_table_next(&file->dynamic_symbols, &cursor, &symbol);) {
		if (!symbol.is_defined)
			note_import(library, &symbol);
		else if (symbol.is_visible)
			note_export(library, &symbol);
	}
	library->is_sdk = library->sdk_entry_offset != 0;
	/* A tool that starts itself hands over its function, and need not export it. */
	if (library->starts_itself || library->is_sdk || library->shim)
		return;
	find_lost_entry(library, &file->dynamic_symbols);
	find_lost_entry(library, &file->all_symbols);
}

static struct library *library_new(const char *path, const char *source)
{
	struct library *library = g_new0(struct library, 1);
	GError *error = NULL;

	library->path = library->opened_as = intern(path);
	library->file = elf_file_open_as(source, path, &error);
	library->error = error;
	judge_name(library);
	if (library->file) {
		judge_symbols(library);
	} else {
		library->is_sdk = finder_name_matches(path, SDK_NAME);
		library->shim = finder_name_matches(path, SHIM_NAME) ? SHIM_AMD : SHIM_NONE;
	}
	return library;
}

static struct library *find_or_read(const char *path, const char *identity, const char *source)
{
	static GHashTable *known;
	const char *key = phrase("%s %s", identity, path);
	struct library *library;

	if (!known)
		known = g_hash_table_new(NULL, NULL);
	library = g_hash_table_lookup(known, key);
	if (!library) {
		library = library_new(path, source);
		g_hash_table_insert(known, (void *)key, library);
	}
	return library;
}

const struct library *library_get(const char *path, const char *identity, const char *source)
{
	return find_or_read(path, identity, source);
}

const struct library *library_at(const char *path)
{
	const char *real = phrase_take(realpath(path, NULL));
	struct library *library = find_or_read(real ? real : path, "", path);
	g_autofree char *folder = g_get_current_dir();

	library->opened_as = path[0] == '/' ? intern(path) : phrase("%s/%s", folder, path);
	return library;
}

const char *library_name(const struct library *library)
{
	return path_basename(library->path);
}

const char *library_version(const struct library *library)
{
	const char *suffix = strstr(library_name(library), ".so.");

	return suffix && strchr(suffix + strlen(".so."), '.') ? suffix + strlen(".so.") : NULL;
}

bool library_answers_to(const struct library *library, const char *name)
{
	return finder_name_matches(library->path, name) ||
	       (library->file && g_strcmp0(library->file->soname, name) == 0);
}

bool library_needs(const struct library *library, const struct library *other)
{
	for (guint i = 0; library->file && i < library->file->needed->len; i++) {
		if (library_answers_to(other, library->file->needed->pdata[i]))
			return true;
	}
	return false;
}

bool library_is_runtime(const struct library *library)
{
	return library->runtime || library->registers;
}

bool library_matters(const struct library *library)
{
	return library_is_runtime(library) || library->entry || library->shim || library->is_sdk;
}
