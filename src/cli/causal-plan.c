/*
 * --plan: the runs as independent commands, for a job array or GNU parallel. Each has its own seed,
 * file and baseline, so it may run on any machine at any time.
 */
#include "base/macro.h"
#include "cli/causal.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "report/output.h"

#define JOB_LIMIT 1000000
#define SHELL_PLAIN G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=,.:/@%"

struct job {
	const char *option, *candidate; /* null for all that the scope holds */
	int speedup;                    /* 0 for all */
};

static void word_add(GString *line, const char *word)
{
	bool is_plain = *word && !word[strspn(word, SHELL_PLAIN)];
	g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);

	g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", quoted);
}

static void option_add(GString *line, const char *name, const char *value)
{
	g_string_append_printf(line, " --%s", name);
	if (value)
		word_add(line, value);
}

static void number_add(GString *line, const char *name, gint64 value)
{
	g_string_append_printf(line, " --%s %" G_GINT64_FORMAT, name, value);
}

static bool job_decides(const struct job *job, const char *option)
{
	static const char *const always[] = { "output", "runs", "seed", "plan", NULL };

	return g_strv_contains(always, option) || (job->speedup && streq(option, "speedups")) ||
	       (job->option && (streq(option, "function") || streq(option, "line")));
}

static void entry_add(GString *line, const GOptionEntry *entry)
{
	if (entry->arg == G_OPTION_ARG_NONE && *(gboolean *)entry->arg_data) {
		option_add(line, entry->long_name, NULL);
	} else if (entry->arg == G_OPTION_ARG_FILENAME && *(char **)entry->arg_data) {
		option_add(line, entry->long_name, *(char **)entry->arg_data);
	} else if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY) {
		for (char **item = *(char ***)entry->arg_data; item && *item; item++)
			option_add(line, entry->long_name, *item);
	}
}

/* "runs.coz" gives "runs.MIDDLE.coz". */
static char *output_numbered(const char *output, const char *middle)
{
	const char *ending = strrchr(path_basename(output), '.');

	ending = ending ? ending : strchr(output, '\0');
	return g_strdup_printf("%.*s.%s%s", (int)(ending - output), output, middle, ending);
}

/* End to end, a speed-up takes a run of its own anyway. */
static void jobs_add(GArray *jobs, const struct causal_options *options, struct job job)
{
	guint count = options->end_to_end ? options->speedups->len : 0;

	for (guint i = 0; i < MAX(count, 1); i++) {
		job.speedup = count ? g_array_index(options->speedups, int, i) : 0;
		g_array_append_val(jobs, job);
	}
}

static GArray *jobs_list(const struct causal_options *options)
{
	GArray *jobs = g_array_new(FALSE, FALSE, sizeof(struct job));
	const struct scope *scope = &options->scope;

	for (char **item = scope->by_line ? NULL : scope->functions; item && *item; item++)
		jobs_add(jobs, options, (struct job){ .option = "function", .candidate = *item });
	for (char **item = scope->lines; item && *item; item++)
		jobs_add(jobs, options, (struct job){ .option = "line", .candidate = *item });
	if (jobs->len == 0)
		jobs_add(jobs, options, (struct job){ 0 });
	return jobs;
}

static GString *job_options(const struct job *job, const GOptionEntry *entries)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	GString *line = g_string_new(NULL);

	word_add(line, self ? self : "rocreg");
	word_add(line, "causal");
	for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
		if (!job_decides(job, entry->long_name))
			entry_add(line, entry);
	}
	if (job->option)
		option_add(line, job->option, job->candidate);
	if (job->speedup)
		number_add(line, "speedups", job->speedup);
	return line;
}

static bool command_check(char **command, GError **error)
{
	struct launch launch = { 0 };
	bool found = launch_init_as_is(&launch, command, error);

	launch_clear(&launch);
	return found;
}

bool causal_write_plan(const struct causal_options *options, const GOptionEntry *entries,
		       char **command, GError **error)
{
	g_autoptr(GArray) jobs = jobs_list(options);
	g_autoptr(GString) plan = g_string_new(NULL);
	size_t count = (size_t)jobs->len * (size_t)options->runs;

	if (!command_check(command, error))
		return false;
	if (count > JOB_LIMIT)
		return error_set(error, "that is %zu runs; a plan holds %d", count, JOB_LIMIT);
	for (size_t i = 0; i < count; i++) {
		g_autoptr(GString) line =
			job_options(&g_array_index(jobs, struct job, i % jobs->len), entries);
		g_autofree char *number = g_strdup_printf("%zu", i + 1);
		g_autofree char *output = output_numbered(options->output, number);

		number_add(line, "seed", (uint32_t)((size_t)options->seed + i));
		option_add(line, "output", output);
		word_add(line, "--");
		for (char **word = command; *word; word++)
			word_add(line, *word);
		if (strchr(line->str, '\n'))
			return error_set(error,
					 "a plan has one run a line, so no argument can hold a "
					 "line break; put the command in a script");
		g_string_append_printf(plan, "%s\n", line->str);
	}
	if (streq(options->plan, "-"))
		fputs(plan->str, stdout);
	else if (!output_save(options->plan, plan, error))
		return false;

	g_autofree char *outputs = output_numbered(options->output, "*");
	say("planned %zu runs; merge their results with: rocreg report -o %s %s", count,
	    options->output, outputs);
	return true;
}
