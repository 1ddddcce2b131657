/*
 * What the recording commands share. Each is, in outline:
 *
 *	g_autoptr(capture_t) capture = capture_new("mode", arguments, error);
 *	capture_set(capture, "ROCREG_...", value);
 *	if (capture_run(capture, error) && capture_write(capture, output, write, data, error))
 *		print the summary;
 *	return capture_finish(capture, error);
 */
#pragma once

#include "cli/launch.h"
#include "cli/target.h"
#include "report/recording.h"

typedef struct capture {
	struct launch launch; /* for a running target, just its PID and the agent's settings */
	struct target target;
	struct recording *recording;
	char *agent;
	int status;     /* of the last run, as launch_run() gives it */
	char *activity; /* for the progress line; may be replaced between runs */
	gint64 started;
	bool keep_records;
} capture_t;

/* Gets ready to record `command`, which is borrowed, or what TARGET_OPTIONS name, in that mode. */
struct capture *capture_new(const char *mode, char **command, GError **error);

/* Deletes the raw records, unless there are some and capture_finish() was given an error. */
void capture_free(struct capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(capture_t, capture_free)

/* Gives the agent a setting. NULL takes away one that was inherited. */
void capture_set(struct capture *capture, const char *name, const char *value);

/* Records the target to its end, and scans the recording. Further runs add to it. */
bool capture_run(struct capture *capture, GError **error);

/* The same for a caller that reads no records, and so needs no scan. */
bool capture_run_only(struct capture *capture, GError **error);

/* Writes the selected processes of the recording to `path`. */
typedef bool capture_write_fn(struct recording *recording, const char *path, void *data,
			      GError **error);

/* Calls `write` for each path that `pattern` gives the selected processes, with just its own. */
bool capture_write(struct capture *capture, const char *pattern, capture_write_fn *write,
		   void *data, GError **error);

/* Returns the target's exit status. Sets `*error`, if it is clear, when records are missing. */
int capture_finish(struct capture *capture, GError **error);
