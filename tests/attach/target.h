/* Starts fixtures/target.c and looks into it. The tools are ./both.so, ./plain.so and ./only.so. */
#pragma once

#include <rocprofiler-sdk-rocattach/rocattach.h>

#include "support/support.h"

#define OPTED_IN "ROCP_TOOL_ATTACH=1"
#define TARGET_PROGRAM "\"$FIXTURES/attach-target\""

#define ATTACH_TEST(function) \
	cmocka_unit_test_setup_teardown(function, attach_setup, attach_teardown)
int attach_setup(void **state);
int attach_teardown(void **state);

struct target {
	struct process *process;
	int pid;
	const void *slot;
	void *original;
};

struct target target_start(const char *variables, const char *activities);

/* For a line that starts the program some other way. */
struct target target_adopt(struct process *process);

/* Sends a line to the `commands` activity. Returns all that is printed until it is done. */
const char *target_command(const struct target *target, const char *command);

/* Ends it, insists that it was well, and returns what it has printed. */
struct outcome target_finish(const struct target *target);

bool target_is_hooked(const struct target *target);

/* Its numbers of threads and descriptors, as text, without the library that it keeps loading. */
const char *target_holdings(const struct target *target);
void target_await_holdings(const struct target *target, const char *expected);

/* Waits until the state in /proc is one of `states`. */
void await_state(int pid, const char *states);

/* rocattach_attach with this tool and, unless it is null, this ROCP_TEST_SETTING. */
rocattach_status_t attach_with(int pid, const char *tool, const char *setting);

/* One attach and detach, both of which must work, and take the hook on and off. */
void target_cycle(const struct target *target, const char *tool, const char *setting);

/* Copies rocreg, the target and the shim to where another user can run them: ./bin and ./lib. */
void share_product(void);

/* Under Yama, rocreg cannot look into a shell that has not allowed it. */
void skip_unless_siblings_may_trace(void);
