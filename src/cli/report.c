#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/macro.h"
#include "cli/causal.h"
#include "cli/command.h"
#include "cli/output-name.h"
#include "report/mapped.h"
#include "report/output.h"
#include "report/profile-file.h"
#include "report/trace-merge.h"

static char *output;
static gboolean all;

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "Write the merged file here (default: print only the summary)", "FILE" },
	{ "all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every row of the summary", NULL },
	{ 0 },
};

static bool merge_traces(char **inputs, const char *path, guint rows, GError **error)
{
	g_autoptr(trace_summary_t) summary = trace_summary_new();

	if (!trace_merge(inputs, path, summary, error))
		return false;
	trace_summary_print(summary, rows, stderr);
	if (trace_summary_is_empty(summary))
		say("there are no calls in %s", inputs[1] ? "these traces" : inputs[0]);
	return true;
}

static bool merge_profiles(char **inputs, const char *path, guint rows, GError **error)
{
	g_autoptr(profile_t) profile = profile_load(inputs, error);

	if (!profile || (path && !profile_save(profile, path, error)))
		return false;
	profile_print_summary(profile, rows, stderr);
	if (profile_total_time(profile) == 0)
		say("there are no samples in %s", inputs[1] ? "these profiles" : inputs[0]);
	return true;
}

/* The first is for inputs with none of these endings, too. */
static const struct merger {
	const char *input_ending;
	const char *output_endings[4];
	/* Prints `rows` rows of summary. `path` is NULL if only that is wanted. */
	bool (*merge)(char **inputs, const char *path, guint rows, GError **error);
} mergers[] = {
	{ ".json", { ".json" }, merge_traces },
	{ ".folded", { PROFILE_ENDINGS }, merge_profiles },
	{ ".html", { PROFILE_ENDINGS }, merge_profiles },
	{ ".coz", { RESULTS_ENDINGS }, causal_merge },
};

static const struct merger *merger_for(const char *input)
{
	/* Raw records become what the output's name asks for. */
	const char *name = output && g_file_test(input, G_FILE_TEST_IS_DIR) ? output : input;
	/* A causal profile may end like a trace or a flame graph. */
	const char *ending = causal_recognise(input) ? ".coz" : strrchr(name, '.');

	for (size_t i = 0; ending && i < ARRAY_SIZE(mergers); i++) {
		if (g_ascii_strcasecmp(ending, mergers[i].input_ending) == 0)
			return &mergers[i];
	}
	return mergers;
}

static char *file_identity(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return NULL;
	return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

/* Or else it would be refused as damaged, which it is not. */
static bool packaging_check(const char *path, GError **error)
{
	static const char *const remedies[][2] = {
		{ "\x1f\x8b", "is compressed; unpack it with gunzip" },
		{ "\xff\xfe", "is in UTF-16; save it as UTF-8" },
		{ "\xfe\xff", "is in UTF-16; save it as UTF-8" },
	};
	struct mapped file;

	if (mapped_open(&file, path, NULL) && file.end - file.start >= 2) {
		for (size_t i = 0; i < ARRAY_SIZE(remedies); i++) {
			if (memcmp(file.start, remedies[i][0], 2) == 0)
				(void)error_set(error, "%s %s", path, remedies[i][1]);
		}
	}
	mapped_close(&file);
	return !*error;
}

/* Overlapping patterns name a file twice, and *.json names the result of the last merge. */
static GPtrArray *inputs_check(char **arguments, const struct merger *merger, const char *path,
			       GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) inputs = g_ptr_array_new();
	g_autofree char *result = path ? file_identity(path) : NULL;

	for (char **input = arguments; *input && !*error; input++) {
		g_autofree char *identity = file_identity(*input);

		if (!identity)
			(void)error_set(error, "cannot read %s: %s", *input, g_strerror(errno));
		else if (g_strcmp0(identity, result) == 0)
			(void)error_set(
				error,
				"%s is both an input and the output: its records might count twice",
				*input);
		else if (merger_for(*input)->merge != merger->merge)
			(void)error_set(error, "%s and %s are different kinds of file",
					arguments[0], *input);
		else if (g_hash_table_add(seen, g_steal_pointer(&identity)))
			g_ptr_array_add(inputs, *input);
	}
	g_ptr_array_add(inputs, NULL);
	return *error ? NULL : g_steal_pointer(&inputs);
}

static int report(char **arguments, GError **error)
{
	if (!arguments[0])
		return error_set_status(error, STATUS_USAGE, "no files to read");

	for (char **input = arguments; *input; input++) {
		if (!packaging_check(*input, error))
			return 0;
	}

	const struct merger *merger = merger_for(arguments[0]);
	if (output && output_name_check(output, merger->output_endings, error) < 0)
		return 0;

	g_autofree char *path = output ? output_name_expand(output, getpid(), -1) : NULL;
	g_autoptr(GPtrArray) inputs = inputs_check(arguments, merger, path, error);
	output_tidy_on_signals();
	if (inputs &&
	    merger->merge((char **)inputs->pdata, path, all ? G_MAXUINT : SUMMARY_ROWS, error) &&
	    path)
		say("wrote %s", path);
	return 0;
}

const struct command report_command = {
	.name = "report",
	.summary = "Merge and sum up the files of several processes or ranks",
	.arguments = "FILE...",
	.help = "A FILE may also be a folder of raw records that trace or sample has left behind.\n\n"
		"Examples:\n"
		"  rocreg report -o all.json rank-*.json\n"
		"  rocreg report -o flame.html rank-*.folded\n"
		"  rocreg report -o curves.html runs.*.coz\n"
		"  rocreg report --all trace.json\n",
	.options = options,
	.run = report,
};
