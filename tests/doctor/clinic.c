#include "doctor/clinic.h"

int clinic_setup(void **state)
{
	if (scene_setup(state) != 0)
		return -1;
	g_unsetenv("LD_PRELOAD");
	must_run(
		"for act in exec thread-exec descriptor-exec kill crash quit wait threads busy orphan; do "
		"cp \"$FIXTURES/libshim-actor.so\" $act; done");
	place("silent-tool", "libtool.so");
	return 0;
}

void use_amd_shim(void)
{
	place("like-amd", "shim/librocprofiler-register.so.0");
	place("loud-tool", "libtool.so");
}

void place_foreign(const char *fixture, const char *path)
{
	place(fixture, path);
	must_run("printf '\\026' | dd of='%s' bs=1 seek=18 conv=notrunc", path);
}

struct outcome examine_program(const char *variables, const char *options, const char *program,
			       const char *script)
{
	/* The variables are for the player alone: a preloaded tool is not meant for rocreg. */
	struct outcome outcome =
		run(DOCTOR "%s -- " TRACEABLE PATHS "%s \"$FIXTURES/shim-%s\" \"%s\"", options,
		    variables, program, script);

	if (!strstr(options, "--json"))
		outcome.out = outcome.err;
	return outcome;
}

struct outcome examine(const char *variables, const char *script)
{
	return examine_program(variables, "", "player", script);
}

struct process *await_ready(struct process *process)
{
	while (!streq(process_read_line(process), "ready"))
		;
	return process;
}

const char *query(const char *json, const char *expression)
{
	write_file("report.json", json);
	return must_run("python3 -c \"import json; report = json.load(open('report.json', "
			"encoding='utf-8')); print(%s, end='')\"",
			expression)
		.out;
}

static const char *line_after(const char *report, const char *label)
{
	const char *start = strstr(report, label);

	return start ? text("%.*s", (int)strcspn(start, "\n"), start) : "";
}

void check_verdict(struct outcome result, const char *problem, const char *remedy, int status,
		   const char *file, int line)
{
	const char *report = *result.out ? result.out : result.err;

	check_contains(report, problem ? "\n1 problem found" : "\nNo problems found", true, file,
		       line);
	if (problem && (!strstr(line_after(report, "Problem: "), problem) ||
			!strstr(line_after(report, "  Fix: "), remedy))) {
		print_error("expected \"%s\" and \"%s\" in:\n%s", problem, remedy, report);
		_fail(file, line);
	}
	_assert_int_equal(result.status, problem ? 1 : status, file, line);
}
