/* Who runs the tools, and what set that off. */
#include "cli/doctor/diagnosis.h"

static void set_trigger(struct host *host, const char *trigger, const char *why)
{
	if (host->trigger)
		return;
	host->trigger = trigger;
	host->trigger_why = why;
}

static struct host host_from_journal(const struct patient *patient)
{
	static const struct term terms[2][2] = {
		{ { "none", "none" }, { "built-in", "the shim's built-in host" } },
		{ { "sdk", "the SDK" }, { "both", "the SDK, and the shim's built-in host" } },
	};
	const struct reason *wanted = patient_find_reason(patient, REASON_SDK_WANTED, NULL);
	const struct reason *started = patient_find_reason(patient, REASON_TOOL_STARTED, NULL);
	struct host host = { .is_sdk = patient_find_reason(patient, REASON_SDK_STARTED, NULL) };

	host.term = terms[host.is_sdk][started != NULL];
	if (wanted)
		set_trigger(&host, reason_text(wanted, 1), reason_text(wanted, 2));
	if (started)
		set_trigger(&host, reason_text(started, 1), "a tool");
	return host;
}

static struct host host_from_files(const struct patient *patient)
{
	struct host host = { .term = { "none", "none" } };

	if (!patient_seems_to_run_sdk(patient)) {
		if (patient_has_our_shim(patient))
			host.term = (struct term){ "unknown", "unknown, but not the SDK" };
		return host;
	}
	host.term = (struct term){ "sdk",
				   patient->amd_shim_has_sdk ? "the SDK" : "presumably the SDK" };
	host.is_sdk = true;
	if (patient_flag(patient, SETTING_FORCE_LOAD, false))
		set_trigger(&host, setting_name(SETTING_FORCE_LOAD), "which forces loading");
	if (patient_setting(patient, SETTING_TOOL_LIBRARIES))
		set_trigger(&host, setting_name(SETTING_TOOL_LIBRARIES), "which names a tool");
	FOR_EACH (const struct tool, tool, patient->tools) {
		if (tool->library && tool->library->entry == ENTRY_EXPORTED)
			set_trigger(&host, tool_path(tool), "a tool");
	}
	if (patient_is_on_amd_shim(patient) && patient_setting(patient, SETTING_LIBRARY))
		set_trigger(&host, setting_name(SETTING_LIBRARY), "which forces loading");
	return host;
}

struct host host_of(const struct patient *patient)
{
	if (patient->life == LIFE_FILES || patient->shims->len == 0)
		return (struct host){ .term = { "none", "none" } };
	return patient_has_journal(patient) ? host_from_journal(patient) : host_from_files(patient);
}
