/* What the doctor examines: one program in one process, or some files as if loaded together. */
#pragma once

#include <sys/types.h>

#include "base/settings.h"
#include "cli/doctor/library.h"
#include "cli/doctor/phrase.h"

/* Loops over a GPtrArray. */
#define FOR_EACH(type, item, array)                                                         \
	for (guint item##_at = 0, item##_go = 1; item##_go && item##_at < (array)->len;     \
	     item##_at++)                                                                   \
		for (__typeof__(type) *(item) = (item##_go = 0, (array)->pdata[item##_at]); \
		     !item##_go; item##_go = 1)

enum life {
	LIFE_FILES, /* no process */
	LIFE_RUNNING,
	LIFE_EXITED,
	LIFE_KILLED,
	LIFE_REPLACED, /* by exec */
	LIFE_GONE,     /* it ended unobserved, some time after our last look */
};

struct shim {
	const struct library *library;
	bool is_ours;
	const char *version; /* null if unknown */
};

/* Where a runtime, a shim or an SDK is mapped. */
struct image {
	const struct library *library;
	uintptr_t start;
	const char *amd_tables; /* what it is seen to have registered with AMD's shim, or null */
};

typedef struct patient {
	pid_t pid;
	enum life life;
	int status; /* the exit status, or the signal */
	const char *command;
	const struct library *program;
	const char *folder;    /* its working folder */
	bool has_foreign_root; /* its paths mean other files than ours do */

	char **first_environment; /* as it was started */
	char **environment;       /* as it is now, if its memory can be read */
	struct settings settings;

	GPtrArray *libraries; /* the program among them */
	GPtrArray *given;     /* those that the user has named as files */
	GPtrArray *shims;
	GPtrArray *images;
	uintptr_t loader_hook; /* called around each change to its libraries; or 0 */
	uintptr_t exec_functions[EXEC_FUNCTIONS]; /* in its libc; 0 for one that it lacks */
	GPtrArray *journal;                       /* struct reason, from each copy of our shim */
	guint inherited_reasons;  /* how many of them are its parent's, from before a fork */
	bool amd_shim_has_tables; /* as far as its memory shows */
	bool amd_shim_has_sdk;
	int memory_error; /* why its memory cannot be read: an errno value, or 0 */

	/* The diagnosis. */
	bool is_diagnosed;
	GPtrArray *runtimes;
	GPtrArray *tools;
	GPtrArray *findings;
	const char *attach; /* whether and how it can be attached to; null for files */
	bool attachable;
} patient_t;

struct patient *patient_new(void);
void patient_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(patient_t, patient_free)

/* Takes over both; a null `now` stands for `first`. */
void patient_set_environment(struct patient *patient, char **first, char **now);

/* Returns its entry among the shims, if it is one that was not there yet. */
struct shim *patient_add_library(struct patient *patient, const struct library *library);

/* The mapped file that the loader or the user knows by that path or bare name, or null. */
const struct library *patient_find_library(const struct patient *patient, const char *name);

/* Makes a path of the patient's absolute. */
const char *patient_path(const struct patient *patient, const char *path);

/* The first record with that code and, unless it is null, that first text. */
const struct reason *patient_find_reason(const struct patient *patient, enum reason_code code,
					 const char *text);

/* Its value, trimmed; null if it is unset. */
const char *patient_setting(const struct patient *patient, enum setting setting);

/* As the patient's shim reads it. */
bool patient_flag(const struct patient *patient, enum setting setting, bool fallback);

/* Whether the variable has been set or changed since the program started. */
bool patient_has_changed(const struct patient *patient, const char *variable);

const struct library *patient_sdk(const struct patient *patient);

/* Without a journal: whether an SDK is mapped, and AMD's shim is not seen to do without it. */
bool patient_seems_to_run_sdk(const struct patient *patient);

bool patient_has_runtime(const struct patient *patient);
bool patient_has_failed_to_load(const struct patient *patient);
bool patient_has_met_attacher(const struct patient *patient);
bool patient_has_our_shim(const struct patient *patient);
bool patient_is_on_amd_shim(const struct patient *patient);

/* Whether the journal tells all: it could be read, and no copy of AMD's took the calls. */
bool patient_has_journal(const struct patient *patient);

/* Equal for processes that have the same ROCm files, settings and decisions. */
const char *patient_fingerprint(const struct patient *patient);

/* Such as "exited with status 1". */
const char *patient_describe_life(const struct patient *patient);
