#include "cli/doctor/diagnosis.h"

void diagnose(struct patient *patient)
{
	if (patient->is_diagnosed)
		return;
	patient->is_diagnosed = true;
	g_ptr_array_set_size(patient->runtimes, 0);
	g_ptr_array_set_size(patient->tools, 0);
	g_ptr_array_set_size(patient->findings, 0);

	runtimes_collect(patient);
	tools_collect(patient);
	attachability_assess(patient);

	check_settings(patient);
	check_runtimes(patient);
	check_tool_files(patient);
	check_sdk(patient);
	check_tool_fates(patient);
	check_journal(patient);
	check_shims(patient);
}

struct finding *finding_add(GPtrArray *findings, enum severity severity, const char *id,
			    const char *text, const char *remedy)
{
	struct finding *finding;

	FOR_EACH (struct finding, known, findings) {
		if (known->severity == severity && streq(known->text, text))
			return known;
	}
	finding = g_new(struct finding, 1);
	*finding = (struct finding){ severity, id, text, remedy, NULL };
	g_ptr_array_add(findings, finding);
	return finding;
}

struct finding *add_problem(struct patient *patient, const char *id, const char *text,
			    const char *remedy)
{
	return finding_add(patient->findings, SEVERITY_PROBLEM, id, text, remedy);
}

struct finding *add_note(struct patient *patient, const char *id, const char *text,
			 const char *remedy)
{
	return finding_add(patient->findings, SEVERITY_NOTE, id, text, remedy);
}

size_t findings_count_problems(const GPtrArray *findings)
{
	size_t count = 0;

	FOR_EACH (const struct finding, finding, findings)
		count += finding->severity == SEVERITY_PROBLEM;
	return count;
}

bool findings_cover(const struct patient *patient, const struct reason *reason)
{
	const char *sentence = phrase_of_reason(reason);

	FOR_EACH (const struct finding, finding, patient->findings) {
		if (finding->text == sentence || finding->logged == sentence)
			return true;
	}
	return false;
}
