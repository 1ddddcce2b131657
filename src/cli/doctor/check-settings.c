/* Variables that are misspelt, unreadable, inherited, or switch things off. */
#include "base/finder.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/spelling.h"

#define ATTACHED "ROCPROFILER_REGISTER_TOOL_ATTACHED"

static const enum setting flags[] = { SETTING_ENABLED, SETTING_SECURE, SETTING_FORCE_LOAD,
				      SETTING_TOOL_ATTACH };

static const char *unset_remedy(const char *variable)
{
	return phrase("Unset %s.", variable);
}

static void check_names(struct patient *patient)
{
	for (char **entry = patient->environment; *entry; entry++) {
		g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
		const char *right = spelling_of_variable(name);

		if (right && !g_environ_getenv(patient->environment, right))
			add_problem(patient, "misspelt-variable",
				    phrase("%s is set, but nothing reads a variable of that name",
					   name),
				    phrase("Write %s, if that is what you mean.", right));
	}
	if (g_environ_getenv(patient->environment, "ROCP_TOOL_LIB") &&
	    !patient_setting(patient, SETTING_TOOL_LIBRARIES))
		add_note(patient, "misspelt-variable",
			 "ROCP_TOOL_LIB is set, which only the old rocprof reads",
			 "For a rocprofiler-sdk tool, write ROCP_TOOL_LIBRARIES.");
}

/* What AMD's shim does wrong with a value, or null. */
static const char *amd_misreading(const struct patient *patient, enum setting setting, int parsed)
{
	const char *raw = g_environ_getenv(patient->environment, setting_name(setting));

	if (setting == SETTING_LOG_LEVEL)
		return raw && *raw && parsed < 0 ? "aborts on it" : NULL;
	if (!raw)
		return NULL;
	if (!*raw)
		return "aborts on it";
	return parsed != patient_flag(patient, setting, false) ? "takes it for true" : NULL;
}

static void check_value(struct patient *patient, enum setting setting, int parsed,
			const char *expected)
{
	const char *name = setting_name(setting);
	const char *value = patient_setting(patient, setting);
	const char *remedy = phrase("Set %s to %s, or unset it.", name, expected);
	const char *misreading = amd_misreading(patient, setting, parsed);

	if (patient_is_on_amd_shim(patient)) {
		if (misreading)
			add_problem(patient, "unreadable-value",
				    phrase("%s=\"%s\" is not understood by AMD's shim, which %s",
					   name, g_environ_getenv(patient->environment, name),
					   misreading),
				    remedy);
	} else if (value && parsed < 0) {
		add_problem(patient, "unreadable-value",
			    phrase_as_logged(REASON_SETTING_UNREADABLE, name, value, expected),
			    remedy);
	}
}

static void check_values(struct patient *patient)
{
	const struct span *values = patient->settings.value;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		check_value(patient, flags[i], settings_parse_flag(values[flags[i]]), "1 or 0");
	check_value(patient, SETTING_LOG_LEVEL, settings_parse_log_level(values[SETTING_LOG_LEVEL]),
		    "trace, info, warning, error or fatal");
}

/* A program may change a setting for its children, after the shim has acted on it. */
static bool shim_has_acted(const struct patient *patient)
{
	return patient_find_reason(patient, REASON_REGISTERED, NULL) != NULL;
}

static void check_disabled(struct patient *patient)
{
	const struct reason *disabled = patient_find_reason(patient, REASON_DISABLED, NULL);
	const char *hsa = g_environ_getenv(patient->environment, "HSA_TOOLS_DISABLE_REGISTER");

	if (disabled || (!patient_flag(patient, SETTING_ENABLED, true) && !shim_has_acted(patient)))
		add_problem(
			patient, "shim-disabled",
			"the shim is disabled by ROCPROFILER_REGISTER_ENABLED, so no tool sees anything",
			unset_remedy(setting_name(SETTING_ENABLED)))
			->logged = disabled ? phrase_of_reason(disabled) : NULL;
	if (g_strcmp0(hsa, "1") == 0)
		add_problem(patient, "shim-disabled",
			    "HSA does not register, because HSA_TOOLS_DISABLE_REGISTER is 1",
			    unset_remedy("HSA_TOOLS_DISABLE_REGISTER"));
	if (!patient_flag(patient, SETTING_FORCE_LOAD, true) && !shim_has_acted(patient) &&
	    patient_setting(patient, SETTING_TOOL_LIBRARIES))
		add_problem(patient, "tools-cancelled",
			    phrase_as_logged(REASON_TOOLS_CANCELLED,
					     setting_name(SETTING_TOOL_LIBRARIES), "", ""),
			    unset_remedy(setting_name(SETTING_FORCE_LOAD)));
}

static bool is_inherited(const struct patient *patient, const char *variable)
{
	return g_environ_getenv(patient->first_environment, variable) &&
	       !patient_has_changed(patient, variable);
}

/* A launcher that brings a tool, as rocprofv3 does, chooses the SDK on purpose. */
static bool has_tool_from_start(const struct patient *patient)
{
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool->source == TOOL_NAMED || tool->source == TOOL_PRELOADED ||
		    tool->source == TOOL_IN_PROGRAM)
			return true;
	}
	return false;
}

static void check_library(struct patient *patient)
{
	const char *name = setting_name(SETTING_LIBRARY);
	const char *path = patient_setting(patient, SETTING_LIBRARY);
	const struct reason *failed = patient_find_reason(patient, REASON_OVERRIDE_FAILED, name);
	const char *start =
		phrase("%s is inherited, as the SDK leaves it to child processes", name);

	if (!path || !is_inherited(patient, name))
		return;
	if (strchr(path, '/') && !patient->has_foreign_root &&
	    !g_file_test(patient_path(patient, path), G_FILE_TEST_EXISTS))
		add_problem(patient, "missing-file",
			    phrase("%s, named in %s, does not exist", path, name),
			    spelling_remedy(patient, name, path))
			->logged = failed ? phrase_of_reason(failed) : NULL;
	else if (!finder_name_matches(path, SDK_NAME) || has_tool_from_start(patient))
		return;
	else if (patient_is_on_amd_shim(patient))
		add_problem(
			patient, "inherited-setting",
			phrase("%s, and makes AMD's shim start the SDK before any tool that is loaded later",
			       start),
			phrase("Unset it, or set ROCPROFILER_SET_%s=0 for the parent.", name));
	else
		add_note(patient, "inherited-setting",
			 phrase("%s; here it only chooses the SDK, but AMD's shim would start it",
				start),
			 "Unset it, unless you chose that SDK yourself.");
}

static void check_inherited(struct patient *patient)
{
	const char *force = setting_name(SETTING_FORCE_LOAD);
	const struct reason *nothing = patient_find_reason(patient, REASON_NOTHING_TO_LOAD, force);

	if (is_inherited(patient, force) && patient_flag(patient, SETTING_FORCE_LOAD, false) &&
	    !tools_any_wanted(patient))
		add_problem(
			patient, "inherited-setting",
			phrase("%s is inherited, and asks for the SDK with no tool; one that is loaded later is then locked out",
			       force),
			"Unset it, or name your tool in ROCP_TOOL_LIBRARIES.")
			->logged = nothing ? phrase_of_reason(nothing) : NULL;
	if (is_inherited(patient, ATTACHED))
		add_problem(
			patient, "inherited-setting",
			ATTACHED
			" is inherited from a process that was attached to, and makes the SDK act as if this one were",
			unset_remedy(ATTACHED));
}

void check_settings(struct patient *patient)
{
	check_disabled(patient);
	check_names(patient);
	check_values(patient);
	check_library(patient);
	check_inherited(patient);
}
