/* The running process that a recording command may be given in place of a command. */
#pragma once

#include "report/recording.h"

struct target_words {
	char *pid, *duration;
};

extern struct target_words target_words;

/* For a command's options and its `arguments`. */
/* clang-format off */
#define TARGET_OPTIONS \
	{ "pid", 'p', 0, G_OPTION_ARG_FILENAME, &target_words.pid, \
	  "Record this running process and its descendants", "PID" }, \
	{ "duration", 'd', 0, G_OPTION_ARG_FILENAME, &target_words.duration, \
	  "With -p, stop after this time (default: on Enter or Ctrl-C)", "SECONDS" }
/* clang-format on */
#define TARGET_ARGUMENTS "(-- CMD [ARG...] | -p PID)"

struct target {
	int pid; /* 0: there is a command to run instead */
	double seconds;

	/* From target_create_recording(). */
	bool is_other_user;
	uid_t user;
	gid_t group;
};

bool target_parse(struct target *target, char **command, GError **error);

/* Makes a recording where the target can see it. */
struct recording *target_create_recording(struct target *target, GError **error);
