/* Turns raw records into trace events. */
#pragma once

#include "report/recording.h"
#include "report/trace-file.h"

/* Where events go. One summary must serve all that is read from a recording. */
struct trace_sink {
	struct trace_file *file;
	struct trace_summary *summary;
	int64_t shift;          /* added to each time */
	GHashTable *pids;       /* NULL, or from the PIDs of this input to those in the file */
	GHashTable *pids_taken; /* with `pids`: from each in the file to its latest stand-in */
};

/* PIDs from different machines can be equal. Later inputs get other numbers then. */
int trace_sink_pid(const struct trace_sink *sink, int pid);

/* Selects the processes that used a runtime. Shells and launchers leave records too. */
void trace_select_processes(struct recording *recording);

/* Adds the selected processes of a recording that has been scanned. */
bool trace_add_recording(const struct trace_sink *sink, struct recording *recording,
			 GError **error);
