/* What the doctor makes of a patient: facts about its runtimes, tools and host, then findings. */
#pragma once

#include "cli/doctor/patient.h"

/* A name for JSON, which never changes, and words for people. */
struct term {
	const char *id;
	const char *words;
};

enum runtime_state {
	RUNTIME_REGISTERED,
	RUNTIME_REGISTERED_WITH_AMD,
	RUNTIME_UNLOADED,
	RUNTIME_SILENT,
	RUNTIME_LINKS_SHIM, /* and whether it has registered cannot be told */
	RUNTIME_WITHOUT_SHIM,
	RUNTIME_WRAPPED, /* the same, but our agent is there to wrap its callers' imports */
	RUNTIME_UNREADABLE,
};

struct runtime {
	const char *path;
	const struct library *library; /* null if it is no longer mapped */
	const char *tables;            /* the names that it has registered, with commas; or null */
	enum runtime_state state;
};

enum tool_source {
	TOOL_NAMED,
	TOOL_PRELOADED,
	TOOL_IN_PROGRAM,
	TOOL_LOADED,
	TOOL_GIVEN,
	TOOL_SUBSCRIBED,
	TOOL_ASKED_FOR, /* in some way that only the journal shows, such as an attach */
};

enum tool_state {
	TOOL_UNKNOWN,
	TOOL_WAITING,
	TOOL_RUNNING,
	TOOL_FINISHED,
	TOOL_WITH_SDK,
	TOOL_ATTACHED,
	TOOL_DETACHED,
	TOOL_DECLINED,
	TOOL_IGNORED,
	TOOL_SKIPPED,
	TOOL_MISSED,
	TOOL_UNUSABLE,
};

struct tool {
	const char *name;              /* as the user wrote it, else its path */
	const struct library *library; /* null if there is no such file, or we cannot tell */
	enum tool_source source;
	enum tool_state state;
	const struct reason *reason; /* the record that gave it that state, if any */
};

struct host {
	struct term term;
	bool is_sdk;
	const char *trigger;     /* the library or variable that set off profiling, or null */
	const char *trigger_why; /* such as "a tool in the global scope" */
};

enum severity {
	SEVERITY_PROBLEM,
	SEVERITY_NOTE,
};

struct finding {
	enum severity severity;
	const char *id;
	const char *text;
	const char *remedy; /* one sentence */
	const char *logged; /* what the shim's log says of it, if that is not `text`; or null */
};

/* Does nothing the second time. */
void diagnose(struct patient *patient);

/* Facts. */
void runtimes_collect(struct patient *patient);
void tools_collect(struct patient *patient);
void attachability_assess(struct patient *patient);
struct host host_of(const struct patient *patient);
struct term runtime_state_term(enum runtime_state state);
struct term tool_source_term(enum tool_source source);
struct term tool_state_term(enum tool_state state);

const char *tool_path(const struct tool *tool);
const char *tool_short_name(const struct tool *tool);
bool tool_is_mapped(const struct patient *patient, const struct tool *tool);

/* Whether the user has asked for it, and not just for a library that it is part of. */
bool tool_is_wanted(const struct tool *tool);
bool tools_any_wanted(const struct patient *patient);

/* Findings, in the order in which they are worth mending. */
void check_settings(struct patient *patient);
void check_runtimes(struct patient *patient);
void check_tool_files(struct patient *patient);
void check_sdk(struct patient *patient);
void check_journal(struct patient *patient);
void check_tool_fates(struct patient *patient);
void check_shims(struct patient *patient);

/* Returns whether it has found something that keeps the file from loading. */
bool check_loadable(struct patient *patient, const struct library *library);

struct finding *finding_add(GPtrArray *findings, enum severity severity, const char *id,
			    const char *text, const char *remedy);
struct finding *add_problem(struct patient *patient, const char *id, const char *text,
			    const char *remedy);
struct finding *add_note(struct patient *patient, const char *id, const char *text,
			 const char *remedy);
size_t findings_count_problems(const GPtrArray *findings);

/* Whether some finding is about that record already. */
bool findings_cover(const struct patient *patient, const struct reason *reason);
