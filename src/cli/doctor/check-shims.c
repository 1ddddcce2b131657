/* Copies of the shim that do not work together, and what AMD's cannot do or cannot tell us. */
#include <errno.h>

#include "cli/doctor/diagnosis.h"

#define USE_OURS "Start the program with `rocreg run`, which puts it on this shim."

static void check_copies(struct patient *patient)
{
	bool all_reach_ours = patient->journal->len > 0;

	FOR_EACH (const struct runtime, runtime, patient->runtimes)
		all_reach_ours &= runtime->state != RUNTIME_SILENT &&
				  runtime->state != RUNTIME_REGISTERED_WITH_AMD;
	/* Copies of ours act as one. */
	FOR_EACH (const struct shim, shim, patient->shims) {
		if (!shim->is_ours && patient->shims->len > 1 && !all_reach_ours)
			add_problem(
				patient, "two-shims",
				phrase("%s is AMD's shim and not the only one, so a tool may not see the runtimes that register with it",
				       shim->library->path),
				USE_OURS);
	}
}

static void check_amd_settings(struct patient *patient)
{
	static const enum setting only_ours[] = { SETTING_IGNORE, SETTING_EXTRA_APIS };

	for (size_t i = 0; i < ARRAY_SIZE(only_ours); i++) {
		if (patient_setting(patient, only_ours[i]))
			add_note(patient, "amd-shim",
				 phrase("AMD's shim does not read %s", setting_name(only_ours[i])),
				 USE_OURS);
	}
	FOR_EACH (const struct runtime, runtime, patient->runtimes) {
		const char *name = runtime->library ? runtime->library->runtime : NULL;

		if (name && runtime->state == RUNTIME_LINKS_SHIM &&
		    patient_flag(patient, SETTING_SECURE, false) &&
		    span_find_word(span_of(name), "hsa roctx rccl") >= 0)
			add_problem(
				patient, "table-refused",
				phrase("in secure mode AMD's shim refuses %s, as it expects another file name",
				       library_name(runtime->library)),
				"Unset ROCPROFILER_REGISTER_SECURE, or start the program with `rocreg run`.");
	}
}

static void check_amd_functions(struct patient *patient)
{
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool->library && tool->library->needs_our_shim && tool->state != TOOL_UNUSABLE)
			add_problem(patient, "amd-shim",
				    phrase("%s calls functions that AMD's shim lacks",
					   tool_short_name(tool)),
				    USE_OURS);
	}
}

static void check_amd_tools(struct patient *patient)
{
	const bool has_ended = patient->life != LIFE_RUNNING;

	if (patient_seems_to_run_sdk(patient) || !patient_has_runtime(patient) ||
	    findings_count_problems(patient->findings) > 0)
		return;
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool_is_wanted(tool))
			finding_add(
				patient->findings,
				has_ended || patient->amd_shim_has_tables ? SEVERITY_PROBLEM
									  : SEVERITY_NOTE,
				"amd-shim",
				phrase("AMD's shim has not started %s: it needs librocprofiler-sdk.so, and a tool that is in the global scope by the first ROCm call",
				       tool_short_name(tool)),
				tool->source == TOOL_LOADED
					? phrase("Start the program with `rocreg run -t %s`.",
						 tool_path(tool))
					: USE_OURS);
	}
}

static void check_memory(struct patient *patient)
{
	if (!patient->memory_error || !patient_has_our_shim(patient))
		return;
	add_note(
		patient, "memory-unreadable",
		phrase("the process's memory cannot be read (%s), so this is only what its files and its first environment show, without what has registered and what the shim decided",
		       g_strerror(patient->memory_error)),
		patient->memory_error == EPERM
			? "Run the doctor as root or with kernel.yama.ptrace_scope at 0, or start the program with `rocreg doctor --`."
			: "Try again, or start the program with ROCPROFILER_REGISTER_LOG_LEVEL=info.");
}

void check_shims(struct patient *patient)
{
	check_copies(patient);
	check_memory(patient);
	if (!patient_is_on_amd_shim(patient))
		return;
	check_amd_settings(patient);
	if (patient->life == LIFE_FILES)
		return;
	check_amd_functions(patient);
	check_amd_tools(patient);
}
