/* What every subcommand is made of. Each has a file of its own and a line in main.c. */
#pragma once

#include "report/error.h"

/* How many rows a summary table shows. */
#define SUMMARY_ROWS 30

struct command {
	const char *name;
	const char *summary;         /* one line, for the list of commands */
	const char *arguments;       /* what follows the options, as in "-- CMD [ARG...]" */
	const char *help;            /* follows the options in --help, and ends with examples */
	const GOptionEntry *options; /* use the FILENAME types for text: they take any bytes */
	bool takes_command;          /* options end at the first word that is none */
	bool keeps_dashes;           /* "--" stays among the arguments */

	/* Gets what is left after the options. Returns the exit status; main prints any error. */
	int (*run)(char **arguments, GError **error);
};

extern const struct command run_command;
extern const struct command doctor_command;
extern const struct command attach_command;
extern const struct command trace_command;
extern const struct command sample_command;
extern const struct command causal_command;
extern const struct command report_command;

/* Prints "rocreg: " and one line on standard error. Any bytes may be in it. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The items of a repeatable option, which may each be lists, as one list with commas. */
char *option_join(char **items);
