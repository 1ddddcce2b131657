/* What one file is to profiling: a runtime, a tool, a shim or the SDK. The program counts too. */
#pragma once

#include "elf/elf-file.h"

#define TOOL_SYMBOL "rocprofiler_configure"
#define SDK_NAME "librocprofiler-sdk.so"

/* All of libc's ways to exec go through execve, or through execveat or fexecve if it has them. */
#define EXEC_FUNCTIONS 3

enum shim_kind {
	SHIM_NONE,
	SHIM_OURS,
	SHIM_AMD,
};

/* How the file has rocprofiler_configure. */
enum entry_point {
	ENTRY_NONE,
	ENTRY_EXPORTED,
	ENTRY_FOR_ATTACH, /* only rocprofiler_configure_attach */
	ENTRY_HIDDEN,
	ENTRY_MANGLED,
	ENTRY_UNEXPORTED, /* by a program */
};

/* Never freed: each file is read once, however many processes map it. */
struct library {
	const char *path;            /* with links resolved */
	const char *opened_as;       /* without, as $ORIGIN is the folder of the link */
	const struct elf_file *file; /* null if it cannot be read; then only its name is judged */
	const GError *error;
	enum shim_kind shim;
	enum entry_point entry;
	const char *mangled_entry;
	const char *runtime; /* the name that a known runtime registers under */
	bool is_legacy_roctx;
	bool is_framework;
	bool is_sdk;
	bool registers; /* it calls the shim as a runtime does */
	bool calls_sdk;
	bool needs_our_shim; /* it calls what AMD's lacks */
	bool starts_itself;  /* with rocprofiler_force_configure */

	/* From its first byte in memory; 0 unless it defines them. */
	uint64_t environ_offset;
	uint64_t sdk_entry_offset;
	uint64_t loader_hook_offset;
	uint64_t exec_offsets[EXEC_FUNCTIONS];
};

/* `identity` tells the file from others of that path; `source` is where it can be opened. */
const struct library *library_get(const char *path, const char *identity, const char *source);
const struct library *library_at(const char *path);

const char *library_name(const struct library *library);

/* What follows ".so." in its file name, if that is more than a major version; or null. */
const char *library_version(const struct library *library);

/* Whether the loader would take it for a request by that bare name. */
bool library_answers_to(const struct library *library, const char *name);

bool library_needs(const struct library *library, const struct library *other);
bool library_is_runtime(const struct library *library);

/* Whether it has any of the four parts. */
bool library_matters(const struct library *library);
