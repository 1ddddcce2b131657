/* Decisions of the shim that no other check has explained, in the log's own sentences. */
#include "cli/doctor/diagnosis.h"

/* Without a remedy here, the sentence has its own after the last semicolon. */
static const struct {
	const char *id;
	const char *remedy;
} faults[REASON_COUNT] = {
	[REASON_SETTING_UNREADABLE] = { "unreadable-value", NULL },
	[REASON_OUT_OF_MEMORY] = { "out-of-memory", "Give the process more memory." },
	[REASON_BAD_ARGUMENT] = { "table-refused", "Report this to the runtime's authors." },
	[REASON_UNKNOWN_API] = { "table-refused", NULL },
	[REASON_SECURE_REFUSED] = { "table-refused",
				    "Unset ROCPROFILER_REGISTER_SECURE, or give the runtime its usual file name." },
	[REASON_FORKED_MID_DELIVERY] = { "forked-mid-delivery",
					 "Fork before the first ROCm call or after it has returned, or start workers with exec." },
	[REASON_TOOLS_CANCELLED] = { "tools-cancelled", "Unset ROCPROFILER_REGISTER_FORCE_LOAD." },
	[REASON_TOOL_UNLOADABLE] = { "tool-unloadable",
				     "Mend what the loader names; `ldd -r` on the tool lists all that it lacks." },
	[REASON_TOOL_NEEDS_SDK] = { "tool-needs-sdk", NULL },
	[REASON_TOOL_AFTER_SDK] = { "tool-too-late", NULL },
	[REASON_OVERRIDE_FAILED] = { "override-failed", "Correct that variable, or unset it." },
	[REASON_SDK_REFUSED] = { "table-refused", "Use an SDK that is as new as that runtime." },
	[REASON_NOT_LISTENING] = { "not-listening", "Attach with the right to ptrace it instead." },
	[REASON_ATTACH_LIBRARY_FAILED] = { "table-refused", "Use an SDK that is as new as HSA." },
	[REASON_NOTHING_TO_LOAD] = { "nothing-to-load", NULL },
};

static bool is_harmless(const struct patient *patient, const struct reason *reason)
{
	switch (reason->code) {
	case REASON_UNKNOWN_API:
		/* HIP always offers it, and AMD's shim refuses it too. */
		return streq(reason_text(reason, 1), "hip_tools");
	case REASON_TOOL_NEEDS_SDK:
	case REASON_TOOL_AFTER_SDK:
		FOR_EACH (const struct tool, tool, patient->tools) {
			if (tool->reason == reason)
				return !tool_is_wanted(tool) ||
				       (reason->code == REASON_TOOL_AFTER_SDK && tool->library &&
					tool->library->starts_itself);
		}
		return false;
	default:
		return false;
	}
}

static void report(struct patient *patient, const struct reason *reason)
{
	const char *id = faults[reason->code].id ? faults[reason->code].id : "shim-warning";
	const char *sentence = phrase_of_reason(reason);
	const char *remedy = faults[reason->code].remedy;
	const char *advice = g_strrstr(sentence, "; ");

	if (remedy || !advice) {
		add_problem(patient, id, sentence,
			    remedy ? remedy : "See the decisions around it with --verbose.");
		return;
	}
	add_problem(patient, id, phrase("%.*s", (int)(advice - sentence), sentence),
		    phrase("%c%s.", g_ascii_toupper(advice[2]), advice + 3));
}

void check_journal(struct patient *patient)
{
	/* What holds the SDK back has a finding of its own, and the tools that need it follow. */
	const bool held_back = patient_find_reason(patient, REASON_SDK_HELD_BACK, NULL) &&
			       findings_count_problems(patient->findings) > 0;

	FOR_EACH (const struct reason, reason, patient->journal) {
		const bool is_fault =
			faults[reason->code].id || reason_level(reason->code) <= LOG_LEVEL_WARNING;

		if (is_fault && !is_harmless(patient, reason) && !findings_cover(patient, reason) &&
		    !(held_back && reason->code == REASON_TOOL_NEEDS_SDK))
			report(patient, reason);
	}
}
