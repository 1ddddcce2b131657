/* Programs run as they do unprofiled, and are sampled all the same. */
#include "sample/stacks.h"

static void assert_unchanged(const char *environment, const char *command, const char *sampled)
{
	static const char *const modes[] = { "-f 10000", "--timers", "--wall" };
	struct outcome plain = must_run("%s %s", environment, command);

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		struct outcome result = must_run("%s " SAMPLE "-o a.folded %s -- %s", environment,
						 modes[i], command);

		assert_string_equal(result.out, plain.out);
		assert_stacks(read_file("a.folded"), sampled, "^");
	}
}

static void assert_habit(const char *name)
{
	assert_unchanged("", text(HABITS "%s", name), ";work;");
}

static void no_system_call_is_cut_short(UNUSED void **state)
{
	assert_string_equal(must_run(HABITS "sleeps").out, "0 calls were cut short\n");
	assert_habit("sleeps");
}

static void a_program_keeps_sigprof_and_every_other_signal(UNUSED void **state)
{
	assert_habit("own-profiler");
}

static void masks_stay_and_hide_no_thread(UNUSED void **state)
{
	assert_habit("masks");
	assert_true(count(sample(HABITS "masks"), ";work;") > 130);
}

static void signals_do_not_pile_up_behind_a_raw_mask(UNUSED void **state)
{
	assert_habit("raw-mask");
}

static void a_full_stack_does_not_overflow(UNUSED void **state)
{
	skip_if_sanitized();
	assert_habit("full-stack");
}

static void a_small_signal_stack_does_not_overflow(UNUSED void **state)
{
	skip_if_sanitized();
	assert_habit("signal-stack");
}

static void descriptors_are_the_programs_alone(UNUSED void **state)
{
	assert_habit("descriptors");
}

static void children_are_followed_through_fork_and_exec(UNUSED void **state)
{
	/* The sanitizers' own locks do not survive a fork beside threads that start. */
	skip_if_sanitized();
	assert_habit("forks");
}

static void a_program_with_one_thread_stays_so_after_exec(UNUSED void **state)
{
	skip_if_sanitized();
	assert_habit("exec");
}

static void setuid_still_reaches_all_threads(UNUSED void **state)
{
	assert_habit("set-user");
}

static void a_thread_of_glibcs_own_does_not_end_sampling(UNUSED void **state)
{
	skip_if_sanitized();
	assert_habit("timer-thread");
}

static void errno_and_a_pending_cancellation_are_kept(UNUSED void **state)
{
	assert_habit("cancellation");
}

static void jemalloc_runs_with_its_own_threads(UNUSED void **state)
{
	skip_if_sanitized();
	need("LD_PRELOAD=libjemalloc.so.2 grep -q libjemalloc /proc/self/maps");
	assert_unchanged("LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=background_thread:true",
			 HABITS "allocations", ";allocate;work_on_thread;work;");
	assert_true(count(read_file("a.folded"), "^jemalloc_bg") > 0);
}

static void python_runs_with_threads_signals_and_workers(UNUSED void **state)
{
	skip_if_sanitized();
	write_file(
		"program.py",
		"import faulthandler, multiprocessing, signal, subprocess, threading, time, zlib\n"
		"def work(n):\n"
		"    return sum(len(zlib.compress(bytes(range(256)) * 4000)) for _ in range(n))\n"
		"faulthandler.enable()\n"
		"ticks = []\n"
		"signal.signal(signal.SIGPROF, lambda *_: ticks.append(1))\n"
		"signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)\n"
		"while len(ticks) < 5: work(1)\n"
		"signal.setitimer(signal.ITIMER_PROF, 0)\n"
		"threads = [threading.Thread(target=work, args=(10,)) for _ in range(3)]\n"
		"for t in threads: t.start()\n"
		"for t in threads: t.join()\n"
		"with multiprocessing.get_context('fork').Pool(2) as p: print(p.map(work, [5, 6]))\n"
		"print(subprocess.check_output(['echo', 'child']), time.sleep(0.01))\n");
	assert_unchanged("", "/usr/bin/python3 program.py",
			 "^python3;.*;PyEval_EvalCode;.*;deflate;");

	const char *stacks = sample("/usr/bin/python3 program.py");
	assert_true(share(stacks, "truncated", "^python3;") < 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(no_system_call_is_cut_short),
		TEST(a_program_keeps_sigprof_and_every_other_signal),
		TEST(masks_stay_and_hide_no_thread),
		TEST(signals_do_not_pile_up_behind_a_raw_mask),
		TEST(a_full_stack_does_not_overflow),
		TEST(a_small_signal_stack_does_not_overflow),
		TEST(descriptors_are_the_programs_alone),
		TEST(children_are_followed_through_fork_and_exec),
		TEST(a_program_with_one_thread_stays_so_after_exec),
		TEST(setuid_still_reaches_all_threads),
		TEST(a_thread_of_glibcs_own_does_not_end_sampling),
		TEST(errno_and_a_pending_cancellation_are_kept),
		TEST(jemalloc_runs_with_its_own_threads),
		TEST(python_runs_with_threads_signals_and_workers),
	};

	return RUN_TESTS(tests, argc, argv);
}
