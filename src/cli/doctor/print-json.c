/* The report for programs. docs/doctor.md describes it; fields are only ever added. */
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/visit.h"
#include "report/text.h"

#define FORMAT_VERSION 1

struct json {
	GString *out;
	int depth;
	bool is_first;
};

/* Starts a member, or with a null key an element. */
static GString *put_key(struct json *json, const char *key)
{
	if (json->depth > 0)
		g_string_append_printf(json->out, "%s\n%*s", json->is_first ? "" : ",",
				       2 * json->depth, "");
	json->is_first = false;
	if (key)
		g_string_append_printf(json->out, "\"%s\": ", key);
	return json->out;
}

static void put_open(struct json *json, const char *key, char bracket)
{
	g_string_append_c(put_key(json, key), bracket);
	json->depth++;
	json->is_first = true;
}

static void put_close(struct json *json, char bracket)
{
	json->depth--;
	if (!json->is_first)
		g_string_append_printf(json->out, "\n%*s", 2 * json->depth, "");
	g_string_append_c(json->out, bracket);
	json->is_first = false;
}

static void put_string(struct json *json, const char *key, const char *text)
{
	if (text)
		text_append_json(put_key(json, key), text);
	else
		g_string_append(put_key(json, key), "null");
}

/* Negative numbers stand for null. */
static void put_number(struct json *json, const char *key, long number)
{
	g_string_append(put_key(json, key), number < 0 ? "null" : phrase("%ld", number));
}

static void put_flag(struct json *json, const char *key, bool flag)
{
	g_string_append(put_key(json, key), flag ? "true" : "false");
}

static void put_runtime(struct json *json, const struct runtime *runtime)
{
	g_auto(GStrv) tables = g_strsplit(runtime->tables ? runtime->tables : "", ", ", -1);

	put_open(json, NULL, '{');
	put_string(json, "path", runtime->path);
	put_string(json, "state", runtime_state_term(runtime->state).id);
	put_open(json, "registered", '[');
	for (char **table = tables; *table; table++)
		put_string(json, NULL, *table);
	put_close(json, ']');
	put_close(json, '}');
}

static void put_shim(struct json *json, const struct shim *shim)
{
	put_open(json, NULL, '{');
	put_string(json, "path", shim->library->path);
	put_string(json, "maker", shim->is_ours ? "rocreg" : "amd");
	put_string(json, "version", shim->version);
	put_close(json, '}');
}

static void put_tool(struct json *json, const struct tool *tool)
{
	put_open(json, NULL, '{');
	put_string(json, "name", tool->name);
	put_string(json, "path", tool->library ? tool->library->path : NULL);
	put_string(json, "found", tool_source_term(tool->source).id);
	put_string(json, "state", tool_state_term(tool->state).id);
	put_flag(json, "needs_sdk", tool->library && tool->library->calls_sdk);
	put_close(json, '}');
}

static void put_libraries(struct json *json, const struct patient *patient)
{
	put_open(json, "files", '[');
	FOR_EACH (const struct library, library, patient->given)
		put_string(json, NULL, library->path);
	put_close(json, ']');
	put_open(json, "runtimes", '[');
	FOR_EACH (const struct runtime, runtime, patient->runtimes)
		put_runtime(json, runtime);
	put_close(json, ']');
	put_open(json, "shims", '[');
	FOR_EACH (const struct shim, shim, patient->shims)
		put_shim(json, shim);
	put_close(json, ']');
	put_open(json, "tools", '[');
	FOR_EACH (const struct tool, tool, patient->tools)
		put_tool(json, tool);
	put_close(json, ']');
	put_open(json, "sdks", '[');
	FOR_EACH (const struct library, library, patient->libraries) {
		if (library->is_sdk)
			put_string(json, NULL, library->path);
	}
	put_close(json, ']');
}

static void put_settings(struct json *json, const struct patient *patient)
{
	g_autoptr(GPtrArray) settings = patient_list_settings(patient);

	put_open(json, "settings", '[');
	FOR_EACH (const char, entry, settings) {
		g_autofree char *name = g_strndup(entry, strcspn(entry, "="));

		put_open(json, NULL, '{');
		put_string(json, "name", name);
		put_string(json, "value", entry + strlen(name) + 1);
		put_flag(json, "inherited", !patient_has_changed(patient, name));
		put_close(json, '}');
	}
	put_close(json, ']');
}

static void put_patient(struct json *json, const struct patient *patient)
{
	static const char *const lives[] = {
		[LIFE_FILES] = "files",   [LIFE_RUNNING] = "running", [LIFE_EXITED] = "exited",
		[LIFE_KILLED] = "killed", [LIFE_REPLACED] = "exec",   [LIFE_GONE] = "gone",
	};
	const struct host host = host_of(patient);

	put_open(json, NULL, '{');
	put_number(json, "pid", patient->pid ? patient->pid : -1);
	put_string(json, "program", patient->program ? patient->program->path : NULL);
	put_string(json, "command", patient->command);
	put_string(json, "state", lives[patient->life]);
	put_number(json, "exit_status", patient->life == LIFE_EXITED ? patient->status : -1);
	put_number(json, "signal", patient->life == LIFE_KILLED ? patient->status : -1);
	put_libraries(json, patient);
	put_string(json, "host", host.term.id);
	put_string(json, "set_off_by", host.trigger);
	put_settings(json, patient);
	put_flag(json, "attachable", patient->attachable);
	put_string(json, "attach", patient->attach);
	put_open(json, "decisions", '[');
	FOR_EACH (const struct reason, reason, patient->journal)
		put_string(json, NULL, phrase_of_reason(reason));
	put_close(json, ']');
	put_close(json, '}');
}

static void put_findings(struct json *json, const struct visit *visit, enum severity severity)
{
	put_open(json, severity == SEVERITY_PROBLEM ? "problems" : "notes", '[');
	FOR_EACH (const struct finding, finding, visit->findings) {
		if (finding->severity != severity)
			continue;
		put_open(json, NULL, '{');
		put_string(json, "id", finding->id);
		put_string(json, "text", finding->text);
		put_string(json, "log", finding->logged);
		put_string(json, "remedy", finding->remedy);
		put_open(json, "pids", '[');
		FOR_EACH (const struct patient, patient, visit->patients) {
			if (patient->pid && patient_has_finding(patient, finding))
				put_number(json, NULL, patient->pid);
		}
		put_close(json, ']');
		put_close(json, '}');
	}
	put_close(json, ']');
}

void print_json(GString *out, const struct visit *visit)
{
	struct json json = { .out = out };

	put_open(&json, NULL, '{');
	put_number(&json, "format", FORMAT_VERSION);
	put_number(&json, "command_status", visit->command_status);
	put_number(&json, "examined", (long)visit->count);
	put_open(&json, "processes", '[');
	FOR_EACH (const struct patient, patient, visit->patients)
		put_patient(&json, patient);
	put_close(&json, ']');
	put_findings(&json, visit, SEVERITY_PROBLEM);
	put_findings(&json, visit, SEVERITY_NOTE);
	put_close(&json, '}');
	g_string_append_c(out, '\n');
}
