/* Tools that are sound, and still not run as the user would want: dormant, late or cut short. */
#include "cli/doctor/diagnosis.h"

static void report_dormant(struct patient *patient, const struct tool *tool)
{
	const char *name = library_name(tool->library);
	const bool on_amd = patient_is_on_amd_shim(patient);
	const bool has_acted = tool->reason || (on_amd && patient->life != LIFE_FILES &&
						patient_seems_to_run_sdk(patient));
	const struct reason *wanted =
		patient_find_reason(patient, REASON_SDK_WANTED, tool_path(tool));

	/* AMD's shim does not see a library that was loaded with RTLD_LOCAL. */
	if (on_amd && !has_acted && patient->life != LIFE_FILES && patient->life != LIFE_KILLED)
		return;
	add_problem(
		patient, "dormant-tool",
		phrase("%s carries a dormant tool, which %s profiling on though nobody asked for it; that costs time, and can lock out a tool that comes later",
		       name, has_acted ? "has turned" : "turns"),
		phrase("Unless you use its own profiler, set ROCPROFILER_REGISTER_IGNORE=%s%s.",
		       name, on_amd ? " and start the program with `rocreg run`" : ""))
		->logged = wanted ? phrase_of_reason(wanted) : NULL;
}

static bool is_dormant(const struct patient *patient, const struct tool *tool)
{

	if (!tool->library || tool->state == TOOL_DETACHED ||
	    (!tool->library->is_framework && patient_has_met_attacher(patient)))
		return false;
	return tool->state != TOOL_IGNORED && tool->state != TOOL_UNUSABLE &&
	       tool->state != TOOL_MISSED && tool->library->entry == ENTRY_EXPORTED &&
	       !tools_any_wanted(patient);
}

static void report_missed(struct patient *patient, const struct tool *tool)
{
	const char *list = setting_name(SETTING_TOOL_LIBRARIES);

	if (tool->source == TOOL_NAMED && patient_has_changed(patient, list))
		add_problem(
			patient, "tool-too-late",
			phrase("%s was set after the last runtime had registered, so %s is not started",
			       list, tool_short_name(tool)),
			"Set it before the program starts, or before its first ROCm call.");
	else if (tool->source == TOOL_LOADED && tool->library->entry == ENTRY_EXPORTED)
		add_problem(
			patient, "tool-too-late",
			phrase("%s was loaded after the last runtime had registered, so it is not started",
			       tool_short_name(tool)),
			"Load it before the program's first ROCm call, or name it in ROCP_TOOL_LIBRARIES.");
}

static bool was_started_here(const struct patient *patient, const struct tool *tool)
{
	guint position;

	return g_ptr_array_find(patient->journal, tool->reason, &position) &&
	       position >= patient->inherited_reasons;
}

static void check_finalised(struct patient *patient, const struct tool *tool)
{
	const bool cut_short = patient->life == LIFE_KILLED || patient->life == LIFE_REPLACED;
	const bool skipped_handlers = patient->life == LIFE_EXITED && tool->state == TOOL_RUNNING &&
				      patient->journal->len < REASON_RECORDS_MAX;

	if (!was_started_here(patient, tool) || !(cut_short || skipped_handlers))
		return;
	add_problem(
		patient, "not-finalised",
		phrase("%s was never finalised, as the process %s; what it writes at the end is lost",
		       tool_short_name(tool),
		       cut_short ? patient_describe_life(patient) : "left through _exit"),
		"Let the process end through exit(), or use `rocreg trace`, which keeps what was recorded.");
}

static void check_wanted(struct patient *patient, const struct tool *tool)
{
	switch (tool->state) {
	case TOOL_MISSED:
		report_missed(patient, tool);
		break;
	case TOOL_RUNNING:
	case TOOL_WITH_SDK:
		check_finalised(patient, tool);
		break;
	case TOOL_DECLINED:
		add_problem(patient, "tool-declined", phrase_of_reason(tool->reason),
			    "Its " TOOL_SYMBOL
			    " returned null, so see which settings of its own it needs.");
		break;
	case TOOL_IGNORED:
		add_problem(patient, "tool-ignored",
			    phrase_as_logged(REASON_TOOL_IGNORED, tool->name, "", ""),
			    "Take it out of ROCPROFILER_REGISTER_IGNORE.");
		break;
	default:
		break;
	}
}

void check_tool_fates(struct patient *patient)
{
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool_is_wanted(tool))
			check_wanted(patient, tool);
		else if (is_dormant(patient, tool))
			report_dormant(patient, tool);
	}
}
