/* Runtimes that never register, late libraries, Python and MPI. */
#include "trace/events.h"

static void late_libraries_are_traced_and_the_loader_behaves_as_ever(UNUSED void **state)
{
	skip_if_sanitized(); /* its dlopen wrapper loses the caller's RUNPATH */
	must_run("\"$FIXTURES/trace-load-late\"");

	struct outcome outcome = must_run(TRACE "\"$FIXTURES/trace-load-late\"");
	assert_int_equal(summary_count(outcome.err, "hipSwapErrno"), 1001); /* from a constructor */
	assert_int_equal(summary_count(outcome.err, "hipInit"), 1001);
	assert_int_equal(summary_count(outcome.err, "hipIntegerPair"), 1001); /* through dlsym */
}

static void every_way_of_linking_is_traced(UNUSED void **state)
{
	static const char *const ways[] = { "-Wl,-z,lazy", "-Wl,-z,now,-z,relro", "-fno-plt",
					    "-no-pie -fno-pie", "-Wl,--hash-style=sysv" };

	skip_if_sanitized();
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		struct outcome outcome = must_run(
			"echo 'int hipInit(int n) { return n; }' | cc -shared -fPIC %s -xc - -o libhip.so &&"
			"echo 'int hipInit(int); int (*const volatile stored)(int) = hipInit;"
			"int main(void) { return hipInit(0) + stored(0) + (stored != hipInit); }' |"
			"cc %s -xc - -xnone ./libhip.so && " TRACE "./a.out",
			starts_with(ways[i], "-Wl") ? ways[i] : "", ways[i]);

		assert_int_equal(summary_count(outcome.err, "hipInit"), 2);
	}
}

static void the_constructors_of_linked_libraries_are_traced(UNUSED void **state)
{
	skip_if_sanitized();
	struct outcome outcome = must_run(TRACE "\"$FIXTURES/trace-call-plugin\" backtraces");

	assert_int_equal(summary_count(outcome.err, "hipSwapErrno"), 1);
}

static void the_distributions_hip_is_traced(UNUSED void **state)
{
	need("test -x \"$FIXTURES/trace-call-real-hip\"");
	skip_if_sanitized();

	const char *untraced = must_run("\"$FIXTURES/trace-call-real-hip\"").out;
	assert_string_equal(must_run(TRACE "\"$FIXTURES/trace-call-real-hip\"").out, untraced);

	struct events events = events_load("trace.json");
	const struct event *outer = events_only(events, 'X', "hipGetDeviceCount");
	assert_in_range(events_only(events, 'X', "hsa_init")->start, outer->start, outer->end);
	events_only(events, 'X', "hipGetErrorName");
}

static void python_is_traced_with_its_workers(UNUSED void **state)
{
	need("python3 -c 'import ctypes'");
	skip_if_sanitized();

	struct outcome outcome = must_run(
		TRACE
		"python3 -c \"\n"
		"import ctypes, multiprocessing, subprocess, threading\n"
		"hip = ctypes.CDLL('$FIXTURES/libtrace-tables.so')\n"
		"plain = ctypes.CDLL('$FIXTURES/libtrace-plain.so')\n"
		"def work():\n"
		"    hip.roctxRangePushA(b'work'); hip.hipMalloc(); plain.hipInit(0); hip.roctxRangePop()\n"
		"work()\n"
		"for kind in threading.Thread, multiprocessing.get_context('fork').Process:\n"
		"    worker = kind(target=work); worker.start(); worker.join()\n"
		"subprocess.run(['$FIXTURES/trace-call-tables', 'malloc'])\"");

	assert_int_equal(summary_count(outcome.err, "work"), 3);
	assert_int_equal(summary_count(outcome.err, "hipInit"), 3);
	assert_int_equal(summary_count(outcome.err, "hipMalloc"), 4);
	assert_int_equal(events_count(events_load("trace.json"), 'M', "process_name"), 3);
}

static void the_sample_program_is_traced(UNUSED void **state)
{
	struct outcome outcome = must_run(TRACE "\"$BUILD/samples/sample-program\"");

	assert_int_equal(summary_count(outcome.err, "count primes"), 1000);
	events_only(events_load("trace.json"), 'i', "done");
}

static void check_ranks_merge(const char *pattern)
{
	must_run(REPORT "-o all.json %s", pattern);
	for (int rank = 0; rank < 3; rank++) {
		g_autofree char *path = g_strdup(pattern);

		*strchr(path, '?') = (char)('0' + rank);

		struct event alone = *events_only(events_load(path), 'X', "hipMalloc");
		struct events all = events_load("all.json");
		size_t matches = 0;

		for (size_t i = 0; i < all.count; i++)
			matches += all.all[i].pid == alone.pid && all.all[i].start == alone.start &&
				   all.all[i].end == alone.end;
		assert_int_equal(matches, 1);
		assert_int_equal(events_count(all, 'X', "hipMalloc"), 3);
		assert_string_equal(events_label(all, alone.pid, 0),
				    text("trace-call-tables (rank %d)", rank));
	}
}

static void mpi_ranks_write_a_file_each(UNUSED void **state)
{
	need(HAS_MPIRUN);
	skip_if_sanitized();

	must_run(MPIRUN TRACE "-o rank-%%r.json " CALL_TABLES "malloc");
	check_ranks_merge("rank-?.json");
	must_run(MPIRUN TRACE CALL_TABLES "malloc");
	check_ranks_merge("trace.?.json");
	must_run(TRACE "-o outer-%%r.json " MPIRUN CALL_TABLES "malloc");
	check_ranks_merge("outer-?.json");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(late_libraries_are_traced_and_the_loader_behaves_as_ever),
		TEST(every_way_of_linking_is_traced),
		TEST(the_constructors_of_linked_libraries_are_traced),
		TEST(the_distributions_hip_is_traced),
		TEST(python_is_traced_with_its_workers),
		TEST(the_sample_program_is_traced),
		TEST(mpi_ranks_write_a_file_each),
	};

	return RUN_TESTS(tests, argc, argv);
}
