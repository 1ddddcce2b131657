/* Turns the raw records of `rocreg sample` into a profile. */
#pragma once

#include "report/frame-names.h"
#include "report/recording.h"
#include "report/watcher.h"

struct profile_source {
	struct frame_names *names;
	const struct watcher *watcher; /* for wall time; else null */
	double period;
	bool per_thread; /* put thread IDs in the names of the roots */
	bool has_timers; /* set on reading, if any process did without perf events */
};

/* Reads the selected processes of a recording that has been scanned. */
struct profile *profile_from_recording(struct profile_source *source, struct recording *recording,
				       GError **error);
