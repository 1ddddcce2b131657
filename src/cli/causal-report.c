/* The summary of a causal profile, and its part in `rocreg report`. */
#include "cli/causal.h"
#include "cli/command.h"
#include "cli/output-name.h"

bool causal_publish(GPtrArray *profile, const char *path, enum results_format format, guint rows,
		    GError **error)
{
	g_autoptr(analysis_t) analysis = analysis_new(profile);
	bool saved = !path || results_save(profile, analysis, path, format, error);

	analysis_print(analysis, rows, stderr);
	if (analysis->rankings->len > 0)
		fputc('\n', stderr);
	else
		say("the profile is empty");
	for (guint i = 0; i < analysis->notes->len; i++)
		say("%s", (const char *)analysis->notes->pdata[i]);
	return saved;
}

bool causal_recognise(const char *path)
{
	/* Opening a pipe would take it from the reader that it is meant for. */
	g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
					      ? g_mapped_file_new(path, FALSE, NULL)
					      : NULL;

	return file &&
	       results_recognise(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

bool causal_merge(char **inputs, const char *path, guint rows, GError **error)
{
	g_autoptr(GPtrArray) profile = results_new(), all = results_new();
	int format = path ? output_name_check(path, results_endings, NULL) : 0;

	/* Each is loaded on its own, so that they are searched for repeated runs only once. */
	for (char **input = inputs; *input; input++) {
		g_autoptr(GPtrArray) runs = results_new();

		if (!results_load(runs, *input, error))
			return false;
		g_ptr_array_extend_and_steal(all, g_steal_pointer(&runs));
	}
	results_absorb(profile, all);
	return causal_publish(profile, path, (enum results_format)MAX(format, 0), rows, error);
}
