/* The report for people: the facts first, so that the findings are last on the screen. */
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/visit.h"
#include "report/text.h"

enum {
	PIDS_SHOWN = 4
};

static void G_GNUC_PRINTF(2, 3) put_line(GString *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *printable = text_printable(line);
	g_string_append_printf(out, "%s\n", printable);
}

/* Only the first row of a kind shows its label. */
static void put_row(GString *out, const char **label, const char *text)
{
	put_line(out, "  %-9s %s", *label, text);
	*label = "";
}

static void put_none(GString *out, const char *label)
{
	if (*label)
		put_row(out, &label, "none");
}

static const char *describe_file(const struct library *library)
{
	if (library->shim)
		return "a shim";
	if (library->is_sdk)
		return "the SDK";
	if (library->entry)
		return library->calls_sdk ? "a tool that needs the SDK" : "a tool";
	if (library->starts_itself)
		return "a tool that starts the SDK itself";
	if (library->file->kind == ELF_KIND_PROGRAM && !library_is_runtime(library))
		return "a program, and not itself a tool";
	return library_is_runtime(library) ? "a runtime"
					   : "neither a runtime nor a tool (no " TOOL_SYMBOL ")";
}

static void put_files(GString *out, const struct patient *patient)
{
	const char *label = "File";

	FOR_EACH (const struct library, library, patient->given)
		put_row(out, &label, phrase("%s: %s", library->path, describe_file(library)));
}

static void put_runtimes(GString *out, const struct patient *patient)
{
	const char *label = "Runtime";

	FOR_EACH (const struct runtime, runtime, patient->runtimes) {
		const char *state = runtime_state_term(runtime->state).words;

		put_row(out, &label,
			runtime->tables
				? phrase("%s: %s (%s)", runtime->path, state, runtime->tables)
				: phrase("%s: %s", runtime->path, state));
	}
	if (patient->life != LIFE_FILES)
		put_none(out, label);
}

static void put_shims(GString *out, const struct patient *patient)
{
	const char *label = "Shim";

	FOR_EACH (const struct shim, shim, patient->shims)
		put_row(out, &label,
			phrase("%s: %s%s%s", shim->library->path,
			       shim->is_ours ? "rocreg's" : "AMD's", shim->version ? ", " : "",
			       shim->version ? shim->version : ""));
	if (patient->life != LIFE_FILES && patient->runtimes->len > 0)
		put_none(out, label);
}

static void put_tools(GString *out, const struct patient *patient)
{
	const char *label = "Tool";

	FOR_EACH (const struct tool, tool, patient->tools) {
		const char *state = tool_state_term(tool->state).words;

		if (tool->source != TOOL_GIVEN)
			put_row(out, &label,
				phrase("%s: %s%s%s", tool_path(tool),
				       tool_source_term(tool->source).words, state ? "; " : "",
				       state ? state : ""));
	}
	if (patient->life != LIFE_FILES && patient->runtimes->len > 0)
		put_none(out, label);
}

static void put_host(GString *out, const struct patient *patient)
{
	const struct host host = host_of(patient);
	const char *label = "Host";

	if (host.trigger)
		put_row(out, &label,
			phrase("%s; profiling was %s by %s, %s", host.term.words,
			       streq(host.term.id, "none") ? "asked for" : "set off",
			       path_basename(host.trigger), host.trigger_why));
	else if (!streq(host.term.id, "none"))
		put_row(out, &label, host.term.words);
	label = "SDK";
	FOR_EACH (const struct library, library, patient->libraries) {
		if (library->is_sdk)
			put_row(out, &label, library->path);
	}
}

static void put_settings(GString *out, const struct patient *patient)
{
	g_autoptr(GPtrArray) settings = patient_list_settings(patient);
	const char *label = "Setting";

	FOR_EACH (const char, entry, settings) {
		g_autofree char *name = g_strndup(entry, strcspn(entry, "="));

		put_row(out, &label,
			phrase("%s%s", entry,
			       patient_has_changed(patient, name) ? " (set while it ran)" : ""));
	}
}

static const char *describe_facts(const struct patient *patient, bool with_decisions)
{
	GString *out = g_string_new(NULL);
	const char *label = "Attach";

	put_files(out, patient);
	put_runtimes(out, patient);
	put_shims(out, patient);
	put_tools(out, patient);
	put_host(out, patient);
	put_settings(out, patient);
	if (patient->attach && (patient->life == LIFE_RUNNING || patient->runtimes->len > 0))
		put_row(out, &label, patient->attach);
	label = "Decision";
	FOR_EACH (const struct reason, reason, patient->journal) {
		if (with_decisions)
			put_row(out, &label, phrase_of_reason(reason));
	}
	return phrase_take(g_string_free(out, FALSE));
}

/* Such as "process 7" or "processes 7, 8, 9, 10 and 60 more". */
static const char *describe_pids(const GPtrArray *patients)
{
	const char *list = NULL;

	for (guint i = 0; i < patients->len && i < PIDS_SHOWN; i++)
		list = phrase_append(list,
				     phrase("%d", ((struct patient *)patients->pdata[i])->pid));
	if (patients->len > PIDS_SHOWN)
		list = phrase("%s and %u more", list, patients->len - PIDS_SHOWN);
	return phrase("%s %s", patients->len > 1 ? "processes" : "process", list);
}

struct group {
	const char *facts;
	GPtrArray *patients;
};

static void group_free(void *data)
{
	g_ptr_array_unref(((struct group *)data)->patients);
	g_free(data);
}

/* The workers of one job make one block. */
static GPtrArray *group_alike(const struct visit *visit, bool with_decisions)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
	g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);

	FOR_EACH (struct patient, patient, visit->patients) {
		const char *facts = describe_facts(patient, with_decisions);
		const char *key = phrase("%p %p %s", (const void *)patient->program,
					 (const void *)facts, patient_describe_life(patient));
		struct group *group = g_hash_table_lookup(by_key, key);

		if (!group) {
			group = g_new(struct group, 1);
			*group = (struct group){ facts, g_ptr_array_new() };
			g_hash_table_insert(by_key, (void *)key, group);
			g_ptr_array_add(groups, group);
		}
		g_ptr_array_add(group->patients, patient);
	}
	return groups;
}

static void put_group(GString *out, const struct group *group)
{
	const struct patient *first = group->patients->pdata[0];

	if (first->life != LIFE_FILES)
		put_line(out, "%s (%s; %s%s)", first->command, describe_pids(group->patients),
			 group->patients->len > 1 ? "each " : "", patient_describe_life(first));
	g_string_append_printf(out, "%s\n", group->facts);
}

static void put_finding(GString *out, const struct visit *visit, const struct finding *finding)
{
	const bool is_problem = finding->severity == SEVERITY_PROBLEM;
	g_autoptr(GPtrArray) affected = g_ptr_array_new();

	FOR_EACH (struct patient, patient, visit->patients) {
		if (patient_has_finding(patient, finding))
			g_ptr_array_add(affected, patient);
	}
	put_line(out, "%s %s%s", is_problem ? "Problem:" : "Note:   ", finding->text,
		 affected->len > 0 && affected->len < visit->patients->len
			 ? phrase(" (%s)", describe_pids(affected))
			 : "");
	if (finding->logged)
		put_line(out, "  Log:   %s", finding->logged);
	put_line(out, "  %s %s", is_problem ? "Fix:  " : "      ", finding->remedy);
	g_string_append_c(out, '\n');
}

void print_text(GString *out, const struct visit *visit, bool with_decisions)
{
	g_autoptr(GPtrArray) groups = group_alike(visit, with_decisions);
	const size_t problems = findings_count_problems(visit->findings);
	const char *scope = visit->count > 1 ? phrase(" in %zu processes", visit->count) : "";

	FOR_EACH (const struct group, group, groups)
		put_group(out, group);
	FOR_EACH (const struct finding, finding, visit->findings)
		put_finding(out, visit, finding);
	if (problems)
		put_line(out, "%zu problem%s found%s.", problems, problems > 1 ? "s" : "", scope);
	else
		put_line(out, "No problems found%s.", scope);
}
