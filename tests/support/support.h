/*
 * Runs real processes for tests. Each TEST gets an empty folder as its working directory, and
 * everything here is freed, ended or deleted after it. Shell lines have these variables:
 *
 *   $BIN $LIB   the built product        $FIXTURES   the programs and libraries of the tests
 *   $SOURCE     the source tree          $BUILD      the build tree
 *   $TMPDIR     another folder of this test's own
 *
 * and none of the ROCm settings or MPI ranks of whoever runs the tests.
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "base/macro.h"
#include "support/sanitizer.h"

#define ROCREG "\"$BIN/rocreg\" "
#define REPORT ROCREG "report "
#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups"
#define HAS_MPIRUN "mpirun --version | grep -q 'Open MPI'"
#define MPIRUN_RANKS(count) \
	"mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo -n " #count " "

#define TEST(function) cmocka_unit_test_setup_teardown(function, test_setup, test_teardown)

/* Runs the tests, or those that match the glob in the first argument. */
#define RUN_TESTS(tests, argc, argv)                           \
	(cmocka_set_test_filter((argc) > 1 ? (argv)[1] : "*"), \
	 cmocka_run_group_tests(tests, NULL, NULL))

int test_setup(void **state);
int test_teardown(void **state);

struct outcome {
	int status; /* the exit status, or 128 plus the signal */
	const char *out;
	const char *err;
};

/* Runs a shell line to its end. One that hangs fails the test. */
struct outcome run(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, but fails the test on any status but 0. */
struct outcome must_run(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Skips the test unless this shell line succeeds. */
void need(const char *line);

struct process;

/* Starts a shell line. Put `exec` before the command to make process_pid its own. */
struct process *process_start(const char *format, ...) G_GNUC_PRINTF(1, 2);
int process_pid(const struct process *process);
void process_send(struct process *process, const char *text);

/* Waits for the next line of standard output, and returns it without the newline. */
const char *process_read_line(struct process *process);

/* Closes standard input and waits. `out` holds what process_read_line has not taken. */
struct outcome process_finish(struct process *process);

/* Text that lives until the test ends. */
const char *text(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *read_file(const char *path);
void write_file(const char *path, const char *contents);

/* The names in a folder, each after a space. Unlike `ls`, it opens no pipes in this process. */
const char *list_folder(const char *path);

/* The number of the first line that holds `marker`, in a file under tests/. */
int line_of(const char *source, const char *marker);

/* Copies a file to the names that a format such as "%g.so" gives for 0 to `last`. */
void copy_numbered(const char *file, const char *names, int last);

size_t count_occurrences(const char *haystack, const char *needle);

#define assert_contains(haystack, needle) check_contains(haystack, needle, true, __FILE__, __LINE__)
#define assert_lacks(haystack, needle) check_contains(haystack, needle, false, __FILE__, __LINE__)
void check_contains(const char *haystack, const char *needle, bool wanted, const char *file,
		    int line);

/* Nothing is printed but one line on standard error, which holds `reason`. */
#define assert_refused(outcome, status, reason) \
	check_refused_with(outcome, status, reason, __FILE__, __LINE__)
void check_refused_with(struct outcome outcome, int status, const char *reason, const char *file,
			int line);

/* For what a sanitizer's runtime makes untrue, such as sizes and system call counts. */
#ifdef ROCREG_SANITIZED
#define skip_if_sanitized() skip()
#else
#define skip_if_sanitized() ((void)0)
#endif

#ifdef __SANITIZE_THREAD__
#define skip_if_thread_sanitized() skip()
#else
#define skip_if_thread_sanitized() ((void)0)
#endif
