/* A program or library on disk, read with libelf. Nothing of it is loaded or run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <gelf.h>
#include <glib.h>

/* Messages are one line that starts with the file's name. Failures to open are G_FILE_ERROR. */
#define ELF_FILE_ERROR elf_file_error_quark()
GQuark elf_file_error_quark(void);

enum elf_file_error {
	ELF_FILE_ERROR_NOT_ELF,
	ELF_FILE_ERROR_DAMAGED, /* or truncated */
};

enum elf_kind {
	ELF_KIND_LIBRARY,
	ELF_KIND_PROGRAM,
	ELF_KIND_OTHER, /* an object file, a core dump or separate debug information */
};

struct elf_symbol_table {
	Elf_Data *symbols;
	Elf_Data *names;
	size_t count;
};

/* Read-only. Its strings live as long as it does. Keep each one on one thread. */
struct elf_file {
	char *name;
	Elf *elf;
	GElf_Ehdr header;
	enum elf_kind kind;
	uint64_t first_address;  /* that of file offset 0, before relocation */
	uint64_t memory_size;    /* from there to the end of its last segment */
	const char *interpreter; /* null if it has none, as is the next */
	const char *soname;
	GPtrArray *needed; /* the names of the libraries that it links */
	bool has_auditor;  /* it names a library for the loader itself to run */
	struct elf_symbol_table dynamic_symbols;
	struct elf_symbol_table all_symbols; /* empty if it is stripped */
};

struct elf_file *elf_file_open(const char *path, GError **error);

/* The same, with `name` in place of a path such as /proc/PID/map_files/... in messages. */
struct elf_file *elf_file_open_as(const char *path, const char *name, GError **error);

/* Reads an image in memory, which must outlive the result. */
struct elf_file *elf_file_parse(void *bytes, size_t size, const char *name, GError **error);

void elf_file_free(struct elf_file *file);

typedef struct elf_file elf_file_t; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(elf_file_t, elf_file_free)

/* Whether a process of this machine's kind could load it. */
bool elf_file_is_native(const struct elf_file *file);

/* Such as "x86-64" or "32-bit x86". */
const char *elf_file_architecture(const struct elf_file *file);
const char *elf_native_architecture(void);

struct elf_symbol {
	const char *name;
	uint64_t address;
	uint64_t size;
	bool is_function;
	bool is_defined;
	bool is_weak;
	bool is_visible; /* to other objects: neither local nor hidden */
};

/* Steps through a table. Start with *cursor 0; false marks the end. */
bool elf_symbol_table_next(const struct elf_symbol_table *table, size_t *cursor,
			   struct elf_symbol *symbol);

/* Whether dlsym would find the name in this very file. `symbol` may be null. */
bool elf_file_exports(const struct elf_file *file, const char *name, struct elf_symbol *symbol);

/* Whether it uses the name and leaves it to another object to define. */
bool elf_file_imports(const struct elf_file *file, const char *name);
