/* rocreg attach, rocprof-attach, process trees, and the library as a package. */
#include <signal.h>

#include "attach/target.h"

static struct process *start_attacher(const struct target *target)
{
	struct process *attacher =
		process_start("exec " ROCREG "attach -p %d -t only.so 2>&1", target->pid);

	assert_string_equal(process_read_line(attacher),
			    text("rocreg: attached to process %d", target->pid));
	assert_contains(process_read_line(attacher), "press Enter");
	assert_true(target_is_hooked(target));
	return attacher;
}

static void assert_ends_well(struct process *attacher)
{
	struct outcome outcome = process_finish(attacher);

	assert_int_equal(outcome.status, 0);
	assert_contains(outcome.out, "rocreg: detached\n");
}

static void enter_ctrl_c_or_the_targets_end_detaches(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	struct process *attacher = start_attacher(&target);

	process_send(attacher, "\n");
	assert_ends_well(attacher);
	assert_false(target_is_hooked(&target));

	attacher = start_attacher(&target);
	kill(process_pid(attacher), SIGINT);
	assert_ends_well(attacher);
	assert_false(target_is_hooked(&target));

	attacher = start_attacher(&target);
	target_finish(&target);
	assert_ends_well(attacher);
}

static void bad_options_are_named(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "-t only.so", "takes -p PID and -t TOOL" },
		{ "-p 1x -t only.so", "-p takes one PID, not \"1x\"" },
		{ "-p 1 -t only.so -d soon", "-d takes a plain number" },
		{ "-p 1 -t only.so -d 1,500", "can be read in two ways" },
		{ "-p 1 -t only.so -e NAME", "-e takes NAME=VALUE" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(run(ROCREG "attach %s", cases[i][0]), 2, cases[i][1]);
}

static struct process *start_workers(const char *line)
{
	struct process *root = process_start("%s", line);

	process_read_line(root);
	process_read_line(root);
	return root;
}

#define TWO_WORKERS TARGET_PROGRAM " sleep & sh -c '" TARGET_PROGRAM " sleep; :'; wait"

static void assert_two_workers_attach(struct process *root)
{
	const char *said =
		must_run(ROCREG "attach -p %d --children -t only.so -d ' 0,01'", process_pid(root))
			.err;

	assert_int_equal(count_occurrences(said, "attached to process"), 2);
	assert_contains(said, text("skipped: process %d (", process_pid(root)));
	for (int i = 0; i < 4; i++)
		assert_contains(process_read_line(root), "only.so ");
}

static void a_shells_workers_are_attached_and_the_rest_skipped(UNUSED void **state)
{
	skip_unless_siblings_may_trace();
	assert_two_workers_attach(start_workers(TWO_WORKERS));
}

static void so_are_mpiruns(UNUSED void **state)
{
	struct process *mpirun;

	skip_unless_siblings_may_trace();
	need(HAS_MPIRUN);
	mpirun = start_workers("exec " MPIRUN_RANKS(2) TARGET_PROGRAM " sleep");
	assert_two_workers_attach(mpirun);
	kill(process_pid(mpirun), SIGTERM);
	process_finish(mpirun);
}

static void the_library_attaches_to_trees(UNUSED void **state)
{
	struct process *root = start_workers(TWO_WORKERS);
	struct process *shell = process_start("echo; read line");

	g_setenv("ROCPROF_ATTACH_TOOL_LIBRARY", "./only.so", TRUE);
	assert_int_equal(rocattach_attach_tree(process_pid(root)), 0);
	assert_int_equal(rocattach_detach_tree(process_pid(root)), 0);
	for (int i = 0; i < 4; i++)
		assert_contains(process_read_line(root), i < 2 ? "attach" : "detach");
	assert_int_equal(rocattach_detach_tree(process_pid(root)),
			 ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT);

	process_read_line(shell);
	assert_int_equal(rocattach_attach_tree(process_pid(shell)), ROCATTACH_STATUS_ERROR);
}

static void rocprof_attach_takes_amds_flags_and_variables(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	must_run("\"$BIN/rocprof-attach\" --attach %d --attach-tool-library $PWD/only.so"
		 " --attach-duration-msec 1 --attach-children off --attach-library x.so",
		 target.pid);
	must_run("ROCPROF_ATTACH_PID=%d ROCPROF_ATTACH_TOOL_LIBRARY=no.so ROCPROF_ATTACH_DURATION=0"
		 " ROCP_TEST_SETTING=amd \"$BIN/rocprof-attach\" -t only.so",
		 target.pid);
	assert_string_equal(
		target_command(&target, "call"),
		"only.so attach|only.so detach after 0|only.so attach amd|only.so detach after 0 amd");
	assert_int_equal(run("\"$BIN/rocprof-attach\" -p %d -d 1", target.pid).status, 1);
	assert_int_equal(run("\"$BIN/rocprof-attach\"").status, 1);
}

static void the_python_sample_attaches(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	skip_if_sanitized();
	must_run(
		"LD_LIBRARY_PATH=$LIB /usr/bin/python3 \"$SOURCE/samples/attach.py\" %d only.so 0.01",
		target.pid);
	assert_string_equal(target_command(&target, "call"),
			    "only.so attach|only.so detach after 0");
}

static void the_library_describes_itself(UNUSED void **state)
{
	rocattach_version_triplet_t version;

	assert_string_equal(rocattach_get_status_name(ROCATTACH_STATUS_ERROR_PTRACE_ERROR),
			    "ROCATTACH_STATUS_ERROR_PTRACE_ERROR");
	assert_string_equal(rocattach_get_status_string(2), "Invalid function argument");
	assert_null(rocattach_get_status_name(ROCATTACH_STATUS_LAST));
	assert_null(rocattach_get_status_string(-1));
	assert_int_equal(rocattach_get_version(NULL, NULL, NULL), 0);
	assert_int_equal(rocattach_get_version_triplet(&version), 0);
	assert_int_equal(10000 * version.major + 100 * version.minor + version.patch,
			 ROCATTACH_VERSION);
	assert_int_equal(
		count_occurrences(
			must_run("nm -D --defined-only \"$LIB/librocprofiler-sdk-rocattach.so.1\"")
				.out,
			"@@ROCPROFILER_SDK_ROCATTACH_0.0\n"),
		8);
}

static void it_installs_as_a_component_of_its_own(UNUSED void **state)
{
	skip_if_sanitized();
	must_run(
		"cmake --install \"$BUILD\" --prefix p --component rocattach && ! ls p/lib/*register* &&"
		"echo '#include <rocprofiler-sdk-rocattach/rocattach.h>\n"
		"int main() { return rocattach_detach(0); }' >user.cpp &&"
		"echo 'cmake_minimum_required(VERSION 3.16)\nproject(user CXX)\n"
		"find_package(rocprofiler-sdk-rocattach 1.0 REQUIRED)\nadd_executable(user user.cpp)\n"
		"target_link_libraries(user rocprofiler-sdk-rocattach::rocprofiler-sdk-rocattach)'"
		" >CMakeLists.txt && cmake -B b -DCMAKE_PREFIX_PATH=$PWD/p && cmake --build b && b/user");
	assert_contains(must_run("p/bin/rocprof-attach --help").out, "--attach-duration-msec");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ATTACH_TEST(enter_ctrl_c_or_the_targets_end_detaches),
		ATTACH_TEST(bad_options_are_named),
		ATTACH_TEST(a_shells_workers_are_attached_and_the_rest_skipped),
		ATTACH_TEST(so_are_mpiruns),
		ATTACH_TEST(the_library_attaches_to_trees),
		ATTACH_TEST(rocprof_attach_takes_amds_flags_and_variables),
		ATTACH_TEST(the_python_sample_attaches),
		ATTACH_TEST(the_library_describes_itself),
		ATTACH_TEST(it_installs_as_a_component_of_its_own),
	};

	return RUN_TESTS(tests, argc, argv);
}
