#include "cli/doctor/visit.h"

#include "cli/doctor/diagnosis.h"
#include "cli/doctor/spelling.h"

struct visit *visit_new(void)
{
	struct visit *visit = g_new(struct visit, 1);

	*visit = (struct visit){
		.patients = g_ptr_array_new_with_free_func(patient_free),
		.bystanders = g_ptr_array_new_with_free_func(patient_free),
		.findings = g_ptr_array_new_with_free_func(g_free),
		.command_status = -1,
	};
	return visit;
}

void visit_free(struct visit *visit)
{
	g_ptr_array_unref(visit->patients);
	g_ptr_array_unref(visit->bystanders);
	g_ptr_array_unref(visit->findings);
	g_free(visit);
}

/* A build or a script may start thousands that are all alike. */
static void keep_bystander(struct visit *visit, struct patient *patient)
{
	const char *fingerprint = patient_fingerprint(patient);

	for (guint i = 0; i < visit->bystanders->len; i++) {
		struct patient *known = visit->bystanders->pdata[i];

		if (patient_fingerprint(known) != fingerprint)
			continue;
		/* The one that was asked about stands for its kind, in its last shape. */
		if (patient->pid == visit->root && !patient_has_failed_to_load(known))
			visit->bystanders->pdata[i] = g_steal_pointer(&patient);
		patient_free(patient ? patient : known);
		return;
	}
	g_ptr_array_add(visit->bystanders, patient);
}

void visit_admit(struct visit *visit, struct patient *patient)
{
	bool matters = patient_has_runtime(patient) || patient->journal->len > 0 ||
		       patient->life == LIFE_FILES;

	visit->count += patient->life != LIFE_REPLACED;
	if (matters || patient_has_failed_to_load(patient))
		diagnose(patient);
	FOR_EACH (const struct finding, finding, patient->findings)
		matters |= streq(finding->id, "missing-dependency");
	if (matters)
		g_ptr_array_add(visit->patients, patient);
	else
		keep_bystander(visit, patient);
}

void visit_note(struct visit *visit, const char *id, const char *text, const char *remedy)
{
	finding_add(visit->findings, SEVERITY_NOTE, id, text, remedy);
}

bool patient_has_finding(const struct patient *patient, const struct finding *finding)
{
	FOR_EACH (const struct finding, own, patient->findings) {
		if (own->severity == finding->severity && streq(own->text, finding->text))
			return true;
	}
	return false;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *patient_list_settings(const struct patient *patient)
{
	static const char *const prefixes[] = { "ROCP",       "HSA_TOOLS_", "ROCM_PATH=",
						"ROCM_HOME=", "ROCM_ROOT=", "HIP_PATH=",
						"LD_PRELOAD=" };
	GPtrArray *settings = g_ptr_array_new();

	for (char **entry = patient->environment; *entry; entry++) {
		g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
		bool matters = spelling_of_variable(name) != NULL;

		for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
			matters |= starts_with(*entry, prefixes[i]);
		if (matters && strchr(*entry, '='))
			g_ptr_array_add(settings, *entry);
	}
	g_ptr_array_sort(settings, compare_strings);
	return settings;
}

/* With no runtime anywhere, those are shown that have something to show; else the root. */
static void promote_bystanders(struct visit *visit)
{
	GPtrArray *bystanders = visit->bystanders;
	guint last_root = 0;

	for (guint i = 0; i < bystanders->len;) {
		struct patient *patient = bystanders->pdata[i];

		diagnose(patient);
		if (patient->pid == visit->root)
			last_root = i;
		if (patient->life != LIFE_REPLACED &&
		    (patient->tools->len || patient->findings->len))
			g_ptr_array_add(visit->patients, g_ptr_array_steal_index(bystanders, i));
		else
			i++;
	}
	if (visit->patients->len == 0 && bystanders->len > 0)
		g_ptr_array_add(visit->patients, g_ptr_array_steal_index(bystanders, last_root));
}

static bool any_names_tools(const GPtrArray *patients, pid_t pid)
{
	FOR_EACH (const struct patient, patient, patients) {
		if (patient->pid == pid && patient_setting(patient, SETTING_TOOL_LIBRARIES))
			return true;
	}
	return false;
}

static void check_lost_setting(struct visit *visit)
{
	if (!any_names_tools(visit->bystanders, visit->root))
		return;
	FOR_EACH (struct patient, patient, visit->patients) {
		if (patient->runtimes->len > 0 && !tools_any_wanted(patient))
			add_problem(
				patient, "setting-lost",
				"ROCP_TOOL_LIBRARIES is set for the first process, but does not reach the one with the runtime",
				"Set it after the step that clears the environment, such as sudo, env -i or a job launcher.");
	}
}

static void gather(struct visit *visit)
{
	FOR_EACH (const struct patient, patient, visit->patients) {
		FOR_EACH (const struct finding, finding, patient->findings)
			*finding_add(visit->findings, finding->severity, finding->id, finding->text,
				     finding->remedy) = *finding;
	}
}

struct tally {
	bool has_runtime;
	bool may_have_registered;
	bool has_tool;
	bool tool_needs_runtime; /* unlike our agent, which also samples */
	bool is_over;
	pid_t attachable; /* a running process that is, or 0 */
};

static struct tally take_tally(const struct visit *visit)
{
	struct tally tally = { .is_over = true };

	FOR_EACH (const struct patient, patient, visit->patients) {
		tally.has_runtime |= patient->runtimes->len > 0;
		if (patient->life == LIFE_RUNNING && patient->attachable && !tally.attachable)
			tally.attachable = patient->pid;
		tally.has_tool |= tools_any_wanted(patient);
		tally.is_over &= patient->life != LIFE_RUNNING && patient->life != LIFE_GONE;
		FOR_EACH (const struct tool, tool, patient->tools)
			tally.tool_needs_runtime |= tool_is_wanted(tool) && tool->library &&
						    tool->library->entry == ENTRY_EXPORTED;
		FOR_EACH (const struct runtime, runtime, patient->runtimes)
			tally.may_have_registered |= runtime->state != RUNTIME_SILENT &&
						     runtime->state != RUNTIME_WITHOUT_SHIM;
	}
	return tally;
}

/* When nothing is broken, a trace is empty for want of a runtime, a call or a tool. */
static void explain_silence(struct visit *visit)
{
	const struct tally tally = take_tally(visit);
	const enum severity severity =
		tally.tool_needs_runtime && tally.is_over ? SEVERITY_PROBLEM : SEVERITY_NOTE;

	if (!tally.has_runtime)
		finding_add(
			visit->findings, severity, "no-runtime",
			"no process has loaded a ROCm runtime, so there is nothing to trace",
			"If you expected one, check that this is the ROCm build of the program, and the process that does the GPU work.");
	else if (!tally.may_have_registered)
		finding_add(
			visit->findings, severity, "not-registered",
			"no runtime has registered, which each does on its first call, and HSA only where it finds a GPU",
			"Check that the program gets as far as a ROCm call.");
	else if (!tally.has_tool)
		visit_note(
			visit, "no-tool", "no tool is loaded, so nothing is recorded",
			tally.attachable
				? phrase("Use `rocreg trace -p %d`, or `rocreg attach` with your tool.",
					 tally.attachable)
				: "Start the program with `rocreg trace --`, or with `rocreg run -t TOOL --`.");
}

static int compare_severity(const void *a, const void *b)
{
	return (int)(*(struct finding *const *)a)->severity -
	       (int)(*(struct finding *const *)b)->severity;
}

static int compare_pid(const void *a, const void *b)
{
	return (*(struct patient *const *)a)->pid - (*(struct patient *const *)b)->pid;
}

void visit_conclude(struct visit *visit)
{
	const struct patient *first;

	if (visit->patients->len == 0)
		promote_bystanders(visit);
	g_ptr_array_sort(visit->patients, compare_pid);
	check_lost_setting(visit);
	gather(visit);
	first = visit->patients->len ? visit->patients->pdata[0] : NULL;
	if (first && first->life != LIFE_FILES && findings_count_problems(visit->findings) == 0)
		explain_silence(visit);
	g_ptr_array_sort(visit->findings, compare_severity);
}
