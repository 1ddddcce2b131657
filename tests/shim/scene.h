/*
 * Sets a scene for fixtures/player.c and plays a script in it. The shim is in shim/, a runtime is
 * path/libamdhip64.so.7, and both folders are on the loader's path.
 */
#pragma once

#include "support/support.h"

/* Starts a script. */
#define HIP "use libamdhip64.so.7;"

#define PATHS "LD_LIBRARY_PATH=$PWD/path:$PWD/shim "
#define FORCE "ROCPROFILER_REGISTER_FORCE_LOAD=1"
#define VERBOSE "ROCPROFILER_REGISTER_LOG_LEVEL=trace"

#define SCENE(function) cmocka_unit_test_setup_teardown(function, scene_setup, test_teardown)
int scene_setup(void **state);

/* Copies the stand-in libshim-FIXTURE.so to `path`. */
void place(const char *fixture, const char *path);

/* Runs shim-PROGRAM with these variables, and insists that it succeeds. */
struct outcome launch(const char *variables, const char *program, const char *arguments);
struct outcome play(const char *variables, const char *script);

/* The script must print exactly these lines, here separated by '|', and nothing on stderr. */
#define assert_plays(variables, script, lines)                   \
	do {                                                     \
		struct outcome played = play(variables, script); \
		assert_prints(played, lines);                    \
		assert_string_equal(played.err, "");             \
	} while (0)
#define assert_prints(outcome, lines) assert_string_equal(joined((outcome).out), lines)
const char *joined(const char *output);

/* tests/cross runs these tests on builds for musl and for other processors. */
bool target_is_musl(void);
bool target_is_emulated(void);

/* musl never unloads. */
#define skip_without_dlclose()        \
	do {                          \
		if (target_is_musl()) \
			skip();       \
	} while (0)
