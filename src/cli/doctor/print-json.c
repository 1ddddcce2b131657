/* The report for programs. docs/doctor.md describes it; fields are only ever added. */
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/visit.h"
#include "report/json-write.h"

#define FORMAT_VERSION 1

/* Negative numbers stand for null. */
static void put_number(struct json_writer *json, const char *key, long number)
{
	if (number < 0)
		json_put_text(json, key, NULL);
	else
		json_put_count(json, key, number);
}

static void put_runtime(struct json_writer *json, const struct runtime *runtime)
{
	g_auto(GStrv) tables = g_strsplit(runtime->tables ? runtime->tables : "", ", ", -1);

	json_open(json, NULL, '{');
	json_put_text(json, "path", runtime->path);
	json_put_text(json, "state", runtime_state_term(runtime->state).id);
	json_open(json, "registered", '[');
	for (char **table = tables; *table; table++)
		json_put_text(json, NULL, *table);
	json_close(json, ']');
	json_close(json, '}');
}

static void put_shim(struct json_writer *json, const struct shim *shim)
{
	json_open(json, NULL, '{');
	json_put_text(json, "path", shim->library->path);
	json_put_text(json, "maker", shim->is_ours ? "rocreg" : "amd");
	json_put_text(json, "version", shim->version);
	json_close(json, '}');
}

static void put_tool(struct json_writer *json, const struct tool *tool)
{
	json_open(json, NULL, '{');
	json_put_text(json, "name", tool->name);
	json_put_text(json, "path", tool->library ? tool->library->path : NULL);
	json_put_text(json, "found", tool_source_term(tool->source).id);
	json_put_text(json, "state", tool_state_term(tool->state).id);
	json_put_flag(json, "needs_sdk", tool->library && tool->library->calls_sdk);
	json_close(json, '}');
}

static void put_libraries(struct json_writer *json, const struct patient *patient)
{
	json_open(json, "files", '[');
	FOR_EACH (const struct library, library, patient->given)
		json_put_text(json, NULL, library->path);
	json_close(json, ']');
	json_open(json, "runtimes", '[');
	FOR_EACH (const struct runtime, runtime, patient->runtimes)
		put_runtime(json, runtime);
	json_close(json, ']');
	json_open(json, "shims", '[');
	FOR_EACH (const struct shim, shim, patient->shims)
		put_shim(json, shim);
	json_close(json, ']');
	json_open(json, "tools", '[');
	FOR_EACH (const struct tool, tool, patient->tools)
		put_tool(json, tool);
	json_close(json, ']');
	json_open(json, "sdks", '[');
	FOR_EACH (const struct library, library, patient->libraries) {
		if (library->is_sdk)
			json_put_text(json, NULL, library->path);
	}
	json_close(json, ']');
}

static void put_settings(struct json_writer *json, const struct patient *patient)
{
	g_autoptr(GPtrArray) settings = patient_list_settings(patient);

	json_open(json, "settings", '[');
	FOR_EACH (const char, entry, settings) {
		g_autofree char *name = g_strndup(entry, strcspn(entry, "="));

		json_open(json, NULL, '{');
		json_put_text(json, "name", name);
		json_put_text(json, "value", entry + strlen(name) + 1);
		json_put_flag(json, "inherited", !patient_has_changed(patient, name));
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_patient(struct json_writer *json, const struct patient *patient)
{
	static const char *const lives[] = {
		[LIFE_FILES] = "files",   [LIFE_RUNNING] = "running", [LIFE_EXITED] = "exited",
		[LIFE_KILLED] = "killed", [LIFE_REPLACED] = "exec",   [LIFE_GONE] = "gone",
	};
	const struct host host = host_of(patient);

	json_open(json, NULL, '{');
	put_number(json, "pid", patient->pid ? patient->pid : -1);
	json_put_text(json, "program", patient->program ? patient->program->path : NULL);
	json_put_text(json, "command", patient->command);
	json_put_text(json, "state", lives[patient->life]);
	put_number(json, "exit_status", patient->life == LIFE_EXITED ? patient->status : -1);
	put_number(json, "signal", patient->life == LIFE_KILLED ? patient->status : -1);
	put_libraries(json, patient);
	json_put_text(json, "host", host.term.id);
	json_put_text(json, "set_off_by", host.trigger);
	put_settings(json, patient);
	json_put_flag(json, "attachable", patient->attachable);
	json_put_text(json, "attach", patient->attach);
	json_open(json, "decisions", '[');
	FOR_EACH (const struct reason, reason, patient->journal)
		json_put_text(json, NULL, phrase_of_reason(reason));
	json_close(json, ']');
	json_close(json, '}');
}

static void put_findings(struct json_writer *json, const struct visit *visit,
			 enum severity severity)
{
	json_open(json, severity == SEVERITY_PROBLEM ? "problems" : "notes", '[');
	FOR_EACH (const struct finding, finding, visit->findings) {
		if (finding->severity != severity)
			continue;
		json_open(json, NULL, '{');
		json_put_text(json, "id", finding->id);
		json_put_text(json, "text", finding->text);
		json_put_text(json, "log", finding->logged);
		json_put_text(json, "remedy", finding->remedy);
		json_open(json, "pids", '[');
		FOR_EACH (const struct patient, patient, visit->patients) {
			if (patient->pid && patient_has_finding(patient, finding))
				put_number(json, NULL, patient->pid);
		}
		json_close(json, ']');
		json_close(json, '}');
	}
	json_close(json, ']');
}

void print_json(GString *out, const struct visit *visit)
{
	struct json_writer json = { .out = out, .is_indented = true };

	json_open(&json, NULL, '{');
	put_number(&json, "format", FORMAT_VERSION);
	put_number(&json, "command_status", visit->command_status);
	put_number(&json, "examined", (long)visit->count);
	json_open(&json, "processes", '[');
	FOR_EACH (const struct patient, patient, visit->patients)
		put_patient(&json, patient);
	json_close(&json, ']');
	put_findings(&json, visit, SEVERITY_PROBLEM);
	put_findings(&json, visit, SEVERITY_NOTE);
	json_close(&json, '}');
}
