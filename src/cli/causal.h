/* What the files of `rocreg causal` share. */
#pragma once

#include "causal/conductor.h"
#include "causal/files.h"

struct causal_options {
	char *output;
	struct scope scope;
	char **points;
	char *speedup_list;
	gboolean end_to_end, reset, list, timer;
	char *runs_text, *frequency_text, *seed_text;
	char *wait, *duration, *length;
	char *plan;

	/* These follow from the above. */
	bool is_default_output;
	guint32 runs, frequency, seed;
	GArray *speedups;
	struct timing timing;
	enum results_format format;
};

/* Runs the command as often as it takes, and saves the profile. Returns its exit status. */
int causal_record(const struct causal_options *options, char **command, GError **error);

/* Writes the runs as commands, one a line, and runs nothing. */
bool causal_write_plan(const struct causal_options *options, const GOptionEntry *entries,
		       char **command, GError **error);

/* Analyses the profile, saves it unless `path` is null, and prints the ranking and the notes. */
bool causal_publish(GPtrArray *profile, const char *path, enum results_format format, guint rows,
		    GError **error);

/* For `rocreg report`. */
bool causal_recognise(const char *path);
bool causal_merge(char **inputs, const char *path, guint rows, GError **error);
