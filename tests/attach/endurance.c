/* Attaching over and over, and dying over and over, harms no target. */
#include <signal.h>
#include <stdio.h>

#include "attach/target.h"

#ifdef ROCREG_SANITIZED
enum {
	CYCLES = 50,
	KILLS = 20
};
#else
enum {
	CYCLES = 1000,
	KILLS = 200
};
#endif

/* For a library that is loaded just then, and a worker that starts before the last has gone. */
enum {
	SPARE_MAPPINGS = 12
};

#define EVERYTHING "avx malloc dlopen calls getenv waits"

static size_t count_mappings(int pid)
{
	return count_occurrences(read_file(text("/proc/%d/maps", pid)), "\n");
}

struct storm {
	int pid;
	int is_over;
	long sent;
};

static void *send_signals(void *data)
{
	struct storm *storm = data;

	while (!g_atomic_int_get(&storm->is_over)) {
		storm->sent += sigqueue(storm->pid, SIGRTMIN, (union sigval){ 0 }) == 0;
		g_usleep(200);
	}
	return NULL;
}

/* Static, as a failed assertion leaves the thread running. */
static struct storm storm;

static GThread *storm_start(int pid)
{
	storm = (struct storm){ .pid = pid };
	return g_thread_new("storm", send_signals, &storm);
}

static void finish_in_storm(const struct target *target, GThread *sender)
{
	g_atomic_int_set(&storm.is_over, 1);
	g_thread_join(sender);
	assert_contains(target_finish(target).out, text("ok, %ld signals\n", storm.sent));
}

static void endure_cycles(const struct target *target, int cycles)
{
	static const char *const tools[] = { "./both.so", "./plain.so", "./only.so" };
	const char *holdings = target_holdings(target);
	size_t mappings;

	for (size_t i = 0; i < ARRAY_SIZE(tools); i++)
		target_cycle(target, tools[i], "cycling");
	mappings = count_mappings(target->pid);
	for (int i = 0; i < cycles; i++)
		target_cycle(target, tools[i % ARRAY_SIZE(tools)], "cycling");
	target_await_holdings(target, holdings);
	if (!is_sanitized)
		assert_in_range(count_mappings(target->pid), 1, mappings + SPARE_MAPPINGS);
}

static void endure_in_storm(const char *variables, const char *activities, int cycles)
{
	struct target target = target_start(variables, activities);
	GThread *sender = storm_start(target.pid);

	endure_cycles(&target, cycles);
	finish_in_storm(&target, sender);
}

static void endure_calmly(const char *activity, int cycles)
{
	struct target target = target_start("", activity);

	endure_cycles(&target, cycles);
	target_finish(&target);
}

static void busy_threads_of_every_kind(UNUSED void **state)
{
	skip_if_thread_sanitized(); /* its signal handling merges and delays signals */
	endure_in_storm("", EVERYTHING, CYCLES);
}

static void busy_threads_that_opted_in(UNUSED void **state)
{
	struct target target = target_start(OPTED_IN, "malloc dlopen calls waits");

	endure_cycles(&target, CYCLES / 5);
	target_finish(&target);
}

static void one_busy_loop(UNUSED void **state)
{
	skip_if_thread_sanitized();
	endure_in_storm("", "avx", CYCLES);
}

static void one_loop_in_malloc_or_the_loader(UNUSED void **state)
{
	skip_if_sanitized(); /* nearly all its time is then spent in the sanitizer */
	endure_calmly("malloc", CYCLES / 5);
	endure_calmly("dlopen", CYCLES / 5);
}

static void one_loop_of_long_transfers(UNUSED void **state)
{
	skip_if_sanitized();
	endure_calmly("write", CYCLES / 5);
	endure_calmly("receive", CYCLES / 5);
}

static void a_transfer_that_begins_just_before_the_stop_is_finished(UNUSED void **state)
{
	static const char *const activities[] = { "write", "receive", "copy" };

	skip_if_sanitized();
	for (size_t i = 0; i < ARRAY_SIZE(activities); i++) {
		struct target target = target_start("", activities[i]);

		target_cycle(&target, "./both.so", "cycling");
		must_run("for i in $(seq 40); do \"$FIXTURES/attach-doomed\" %d 0 || exit; done",
			 target.pid);
		target_finish(&target);
	}
}

static void a_thread_from_a_bare_clone_is_left_alone(UNUSED void **state)
{
	struct target target;

	skip_if_sanitized();
	target = target_start("", "clone");
	assert_string_equal(process_read_line(target.process), "cloned");
	endure_cycles(&target, CYCLES / 50);
	target_finish(&target);
}

static void one_long_sleep(UNUSED void **state)
{
	struct target target = target_start("", "sleep");
	char *rest;

	skip_if_thread_sanitized();
	endure_cycles(&target, CYCLES);
	g_usleep(3 * G_USEC_PER_SEC); /* a sleep that began afresh would gain this much */
	target_cycle(&target, "./both.so", "cycling");

	long slept = strtol(target_finish(&target).out, &rest, 10);
	assert_in_range(slept + strtol(rest, NULL, 10), 998, 1001);
}

static void one_long_wait_that_the_kernel_would_not_restart(UNUSED void **state)
{
	skip_if_thread_sanitized();
	endure_calmly("epoll", CYCLES / 5);
}

static void a_python_interpreter(UNUSED void **state)
{
	struct target target;

	skip_if_sanitized();
	write_file(
		"target.py",
		"import ctypes, os, signal, time\n"
		"shim = ctypes.CDLL(os.environ['LIB'] + '/librocprofiler-register.so.0')\n"
		"table = (ctypes.c_uint64 * 2)(16, ctypes.cast(shim.labs, ctypes.c_void_p).value)\n"
		"tables = (ctypes.c_void_p * 1)(ctypes.addressof(table))\n"
		"shim.rocprofiler_register_library_api_table(\n"
		"    b'hsa', None, 1, tables, ctypes.c_uint64(1), ctypes.byref(ctypes.c_uint64()))\n"
		"stop = []\n"
		"signal.signal(signal.SIGTERM, lambda *_: stop.append(1))\n"
		"print(hex(ctypes.addressof(table) + 8), flush=True)\n"
		"while not stop:\n"
		"    assert sum(len(str(n)) for n in range(10000)) == 38890\n"
		"    time.sleep(0.0005)\n"
		"print('ok, Python')\n");
	target = target_adopt(process_start("exec /usr/bin/python3 target.py"));
	endure_cycles(&target, CYCLES);
	target_finish(&target);
}

static void survive_kills(const char *variables, const char *activities, int kills)
{
	struct target target = target_start(variables, activities);
	GThread *sender = storm_start(target.pid);
	const char *holdings;
	int stage = 1;

	holdings = target_holdings(&target);
	target_cycle(&target, "./both.so", "cycling");
	while (kills > 0) {
		int status =
			run("exec \"$FIXTURES/attach-doomed\" %d %d", target.pid, stage).status;

		assert_true(status == 128 + SIGKILL || (status == 0 && stage > 4));
		kills -= status != 0;
		stage = status && stage < 30 ? stage + 1 : 1;

		target_await_holdings(&target, holdings);
		assert_false(target_is_hooked(&target));
		await_state(target.pid, "RS");
		target_cycle(&target, "./both.so", "cycling");
	}
	finish_in_storm(&target, sender);
}

static void the_attacher_may_die_at_any_stage(UNUSED void **state)
{
	skip_if_thread_sanitized();
	survive_kills("", "avx", KILLS);
	survive_kills("", "commands", KILLS / 4);
	survive_kills(OPTED_IN, "calls", KILLS / 4);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ATTACH_TEST(busy_threads_of_every_kind),
		ATTACH_TEST(busy_threads_that_opted_in),
		ATTACH_TEST(one_busy_loop),
		ATTACH_TEST(one_loop_in_malloc_or_the_loader),
		ATTACH_TEST(one_loop_of_long_transfers),
		ATTACH_TEST(a_transfer_that_begins_just_before_the_stop_is_finished),
		ATTACH_TEST(a_thread_from_a_bare_clone_is_left_alone),
		ATTACH_TEST(one_long_sleep),
		ATTACH_TEST(one_long_wait_that_the_kernel_would_not_restart),
		ATTACH_TEST(a_python_interpreter),
		ATTACH_TEST(the_attacher_may_die_at_any_stage),
	};

	return RUN_TESTS(tests, argc, argv);
}
