/* What tools are told, in which order, and what is left of them afterwards. */

#include "attach/target.h"

static void attach_call_detach(const struct target *target, const char *tool, const char *setting,
			       const char *on_attach, const char *on_detach)
{
	assert_int_equal(attach_with(target->pid, tool, setting), 0);
	assert_string_equal(target_command(target, "call"), on_attach);
	assert_int_equal(rocattach_detach(target->pid), 0);
	assert_false(target_is_hooked(target));
	assert_string_equal(target_command(target, "call"), on_detach);
}

static void tool_a_then_b_then_a_with_other_settings(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	attach_call_detach(&target, "both.so", "one",
			   "both.so configure one|both.so initialize one|both.so attach one",
			   "both.so detach after 1 one");
	attach_call_detach(&target, "only.so", NULL, "only.so attach", "only.so detach after 1");
	attach_call_detach(&target, "both.so", "two", "both.so attach two",
			   "both.so detach after 1 two");
	assert_string_equal(target_finish(&target).out,
			    "ok, 0 signals\nboth.so finalize after 0\n");
}

static void a_tool_that_knows_nothing_of_attach_lives_a_whole_life_each_time(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	for (int i = 0; i < 2; i++)
		attach_call_detach(&target, "plain.so", NULL,
				   "plain.so configure|plain.so initialize",
				   "plain.so finalize after 1");
	assert_string_equal(target_command(&target, "register hip"), "");
	assert_string_equal(target_finish(&target).out, "ok, 0 signals\n");
}

static void several_tools_attach_together(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	attach_call_detach(&target, " plain.so:only.so:./plain.so: ", NULL,
			   "plain.so configure|plain.so initialize|only.so attach",
			   "plain.so finalize after 1|only.so detach after 1");
}

static void a_tool_from_start_up_stays_under_an_attached_one(UNUSED void **state)
{
	struct target target = target_start(
		"ROCP_TOOL_LIBRARIES=./plain.so ROCP_TEST_SETTING=cycling", "commands");

	assert_int_equal(attach_with(target.pid, "plain.so", NULL),
			 ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT);
	assert_false(target_is_hooked(&target));
	target_cycle(&target, "both.so", "cycling");
	target_command(&target, "set ROCP_TEST_SETTING");
	target_command(&target, "call");
	assert_contains(target_finish(&target).out, "plain.so finalize after 1 own\n");
}

static void a_tool_from_start_up_outlasts_its_own_attach(UNUSED void **state)
{
	struct target target =
		target_start("ROCP_TOOL_LIBRARIES=./both.so ROCP_TEST_SETTING=cycling", "commands");

	assert_int_equal(attach_with(target.pid, "both.so", "cycling"), 0);
	assert_int_equal(rocattach_detach(target.pid), 0);
	g_setenv("ROCP_TEST_FAIL", "attach", TRUE);
	assert_int_equal(attach_with(target.pid, "both.so", "cycling"), ROCATTACH_STATUS_ERROR);
	target_command(&target, "set ROCP_TEST_SETTING");
	target_command(&target, "call");
	assert_contains(target_finish(&target).out, "both.so finalize after 1 own\n");
}

static void a_rebuilt_tool_runs_its_new_code(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	attach_call_detach(&target, "only.so", NULL, "only.so attach", "only.so detach after 1");
	must_run("cp --remove-destination plain.so only.so");
	for (int i = 0; i < 2; i++)
		attach_call_detach(&target, "only.so", NULL, "only.so configure|only.so initialize",
				   "only.so finalize after 1");
}

static void a_slow_detach_holds_up_the_exit_and_nothing_else(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	struct process *attacher = process_start(
		ROCREG "attach -p %d -t only.so -d 0.01 -e ROCP_TEST_ON_DETACH=wait", target.pid);

	assert_string_equal(process_read_line(target.process), "only.so attach");
	assert_string_equal(process_read_line(target.process), "only.so is slow");
	assert_string_equal(target_command(&target, "register hip"), "");
	write_file("go-on", "");
	assert_contains(target_finish(&target).out, "only.so detach after 0\n");
	assert_int_equal(process_finish(attacher).status, 0);
}

static void a_detach_waits_for_a_tool_that_an_exit_is_finishing(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	struct process *attacher = process_start(
		ROCREG
		"attach -p %d -t only.so -e ROCP_TEST_ON_DETACH=wait 2>&1 && test -e finished",
		target.pid);

	while (!strstr(process_read_line(attacher), "press Enter"))
		;
	assert_string_equal(process_read_line(target.process), "only.so attach");
	process_send(target.process, "exit\n");
	assert_contains(process_read_line(target.process), "ok, ");
	assert_string_equal(process_read_line(target.process), "only.so is slow");
	process_send(attacher, "\n");
	write_file("go-on", "");
	assert_int_equal(process_finish(attacher).status, 0);
}

static void an_exit_lets_a_tool_finish_attaching(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	process_start(ROCREG "attach -p %d -t only.so -e ROCP_TEST_SLOW_ATTACH=1", target.pid);
	assert_string_equal(process_read_line(target.process), "only.so is slow");
	write_file("go-on", "");
	assert_contains(target_finish(&target).out, "only.so attach\nonly.so detach after 0\n");
}

static void a_detach_that_the_target_does_not_survive_is_a_failure(UNUSED void **state)
{
	struct target target = target_start("", "commands");
	struct outcome outcome = run(
		ROCREG "attach -p %d -t only.so -d 0.01 -e ROCP_TEST_ON_DETACH=crash", target.pid);

	assert_int_equal(outcome.status, 1);
	assert_contains(outcome.err, "ended before it confirmed the detach");
}

static void perl_is_refused_where_it_would_not_survive(UNUSED void **state)
{
	struct process *perl;

	skip_if_sanitized();
	skip_unless_siblings_may_trace();
	perl = process_start(
		"LD_PRELOAD=$LIB/librocprofiler-register.so.0 exec perl -e '$| = 1; print qq(\\n); <STDIN>; $ENV{A} = 1'");
	process_read_line(perl);

	/* Perl 5.38 and later can be attached to. */
	struct outcome outcome = run(ROCREG "attach -p %d -t only.so -d 0.01", process_pid(perl));
	if (outcome.status != 0)
		assert_refused(outcome, 1, "this Perl cannot have its environment changed");
	assert_int_equal(process_finish(perl).status, 0);
}

static void a_child_forked_under_jemalloc_does_not_hang(UNUSED void **state)
{
	struct target target;

	skip_if_sanitized();
	target = target_start("LD_PRELOAD=libjemalloc.so.2", "commands");
	need(text("grep -q libjemalloc /proc/%d/maps", target.pid));
	assert_int_equal(attach_with(target.pid, "plain.so", "cycling"), 0);
	process_send(target.process, "fork\n");
	process_read_line(target.process);
	assert_string_equal(target_command(&target, "get ROCP_TEST_SETTING"), "unset");
}

static void an_opted_in_process_ends_with_its_last_thread(UNUSED void **state)
{
	struct target target;

	skip_if_sanitized();
	target = target_start(OPTED_IN, "commands");
	process_send(target.process, "leave\n");
	assert_int_equal(process_finish(target.process).status, 0);
}

static void the_environment_is_restored(UNUSED void **state)
{
	struct target target = target_start("ROCP_TEST_SETTING=earlier", "commands");
	g_autofree char *large = g_strnfill(500 * 1024, 'x');

	g_setenv("ROCP_LARGE", large, TRUE);
	g_setenv("ROCP_TAKEN_OVER", "ours", TRUE);
	g_setenv("ROCP_TOOL_LIBRARIES", "not-sent.so", TRUE);
	assert_int_equal(attach_with(target.pid, "only.so", "cycling"), 0);
	g_unsetenv("ROCP_LARGE");
	assert_string_equal(target_command(&target, "get ROCP_LARGE"), large);
	assert_string_equal(target_command(&target, "get ROCP_TOOL_LIBRARIES"), "unset");
	target_command(&target, "set ROCP_TAKEN_OVER");
	target_command(&target, "set ADDED");
	assert_int_equal(rocattach_detach(target.pid), 0);

	assert_string_equal(target_command(&target, "get ROCP_TEST_SETTING"), "earlier");
	assert_string_equal(target_command(&target, "get ROCP_LARGE"), "unset");
	assert_string_equal(target_command(&target, "get ROCPROFILER_REGISTER_TOOL_ATTACHED"),
			    "unset");
	assert_string_equal(target_command(&target, "get ROCP_TAKEN_OVER"), "own");
	assert_string_equal(target_command(&target, "get ADDED"), "own");
}

static void a_failing_tool_leaves_nothing_behind(UNUSED void **state)
{
	static const char *const steps[] = { "configure", "initialize", "attach" };
	struct target target = target_start("", "commands");

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		g_setenv("ROCP_TEST_FAIL", steps[i], TRUE);
		assert_int_equal(attach_with(target.pid, "plain.so:both.so", "cycling"),
				 ROCATTACH_STATUS_ERROR);
		assert_string_equal(target_command(&target, "register hip"), "");
		assert_false(target_is_hooked(&target));
		assert_string_equal(target_command(&target, "get ROCP_TEST_FAIL"), "unset");
	}
	g_unsetenv("ROCP_TEST_FAIL");
	target_cycle(&target, "both.so", "cycling");
}

static void a_target_that_exits_detaches_first(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	assert_int_equal(attach_with(target.pid, "both.so", NULL), 0);
	target_command(&target, "call");
	assert_string_equal(target_finish(&target).out,
			    "ok, 0 signals\nboth.so detach after 1\nboth.so finalize after 0\n");
	assert_int_equal(rocattach_detach(target.pid), 0);
}

static void a_forked_child_is_free_and_can_be_attached(UNUSED void **state)
{
	static const char *const routes[] = { "", OPTED_IN };

	skip_if_thread_sanitized();
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		struct target parent = target_start(routes[i], "commands");
		struct target child = parent;

		assert_int_equal(attach_with(parent.pid, "both.so", "cycling"), 0);
		process_send(parent.process, "fork\n");
		child.pid = (int)strtol(process_read_line(parent.process), NULL, 10);
		assert_false(target_is_hooked(&child));
		assert_string_equal(target_command(&child, "get ROCP_TEST_SETTING"), "unset");
		target_cycle(&child, "both.so", "cycling");
		assert_true(target_is_hooked(&parent));
		assert_int_equal(rocattach_detach(parent.pid), 0);
		g_unsetenv("ROCP_TEST_SETTING");
	}
}

static void the_host_may_change_its_ids_meanwhile(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	assert_int_equal(attach_with(target.pid, "both.so", "cycling"), 0);
	assert_string_equal(target_command(&target, "setgid"), "");
}

static struct target start_beside_sdk(const char *sdk, const char *variables)
{
	must_run("mkdir -p rocm && cp \"$FIXTURES/libattach-%s.so\" rocm/librocprofiler-sdk.so &&"
		 "cp \"$FIXTURES/libattach-plugin.so\" rocm/librocprofiler-sdk-attach.so.1 &&"
		 "cp \"$FIXTURES/libattach-linking.so\" a.so && cp a.so b.so",
		 sdk);
	return target_start(text("LD_LIBRARY_PATH=rocm %s", variables), "commands");
}

static void cycle_through_sdk(const struct target *target, const char *tool)
{
	assert_int_equal(attach_with(target->pid, tool, NULL), 0);
	assert_int_equal(rocattach_detach(target->pid), 0);
}

static void a_tool_that_links_the_sdk_takes_amds_route(UNUSED void **state)
{
	struct target target = start_beside_sdk("sdk", OPTED_IN);

	assert_contains(must_run("cat /proc/%d/task/*/comm", target.pid).out, "rocp-bg-attach\n");
	cycle_through_sdk(&target, "a.so");
	cycle_through_sdk(&target, "a.so");
	assert_int_equal(attach_with(target.pid, "b.so", NULL),
			 ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT);
	assert_string_equal(target_command(&target, "get ROCP_TOOL_LIBRARIES"), "unset");
	target_cycle(&target, "both.so", "cycling");
	assert_string_equal(target_finish(&target).err,
			    "attach library gets hsa: 0\nsdk gets rocattach\nsdk gets hsa\n"
			    "sdk attaches a.so\nsdk detaches\nsdk attaches a.so\nsdk detaches\n");
}

static void amds_route_needs_no_preparation_either(UNUSED void **state)
{
	struct target target = start_beside_sdk("sdk", "");

	cycle_through_sdk(&target, "a.so");
	assert_string_equal(target_finish(&target).err,
			    "sdk gets hsa\nsdk attaches a.so\nsdk detaches\n");
}

static void a_running_sdk_blocks_neither_route(UNUSED void **state)
{
	struct target target = start_beside_sdk("sdk", "ROCPROFILER_REGISTER_FORCE_LOAD=1");

	target_cycle(&target, "both.so", "cycling");
	cycle_through_sdk(&target, "a.so");
	assert_string_equal(
		target_finish(&target).err,
		"sdk gets hsa\nsdk adds a tool\nsdk gets hsa\nsdk attaches a.so\nsdk detaches\n");
}

static void an_sdk_that_could_not_detach_is_never_started(UNUSED void **state)
{
	struct target target = start_beside_sdk("old-sdk", "");

	assert_contains(run(ROCREG "attach -p %d -t a.so", target.pid).err, "too old to attach");
	assert_string_equal(target_command(&target, "register hip"), "");
	assert_string_equal(target_finish(&target).err, "");
}

static void amds_attacher_may_call_the_exports(UNUSED void **state)
{
	assert_string_equal(must_run("\"$FIXTURES/attach-foreign\" ./only.so").out,
			    "only.so attach amd\nonly.so detach after 0 amd\n"
			    "only.so attach\nonly.so detach after 0\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ATTACH_TEST(tool_a_then_b_then_a_with_other_settings),
		ATTACH_TEST(a_tool_that_knows_nothing_of_attach_lives_a_whole_life_each_time),
		ATTACH_TEST(several_tools_attach_together),
		ATTACH_TEST(a_tool_from_start_up_stays_under_an_attached_one),
		ATTACH_TEST(a_tool_from_start_up_outlasts_its_own_attach),
		ATTACH_TEST(a_rebuilt_tool_runs_its_new_code),
		ATTACH_TEST(a_slow_detach_holds_up_the_exit_and_nothing_else),
		ATTACH_TEST(a_detach_waits_for_a_tool_that_an_exit_is_finishing),
		ATTACH_TEST(an_exit_lets_a_tool_finish_attaching),
		ATTACH_TEST(a_detach_that_the_target_does_not_survive_is_a_failure),
		ATTACH_TEST(perl_is_refused_where_it_would_not_survive),
		ATTACH_TEST(a_child_forked_under_jemalloc_does_not_hang),
		ATTACH_TEST(an_opted_in_process_ends_with_its_last_thread),
		ATTACH_TEST(the_environment_is_restored),
		ATTACH_TEST(a_failing_tool_leaves_nothing_behind),
		ATTACH_TEST(a_target_that_exits_detaches_first),
		ATTACH_TEST(a_forked_child_is_free_and_can_be_attached),
		ATTACH_TEST(the_host_may_change_its_ids_meanwhile),
		ATTACH_TEST(a_tool_that_links_the_sdk_takes_amds_route),
		ATTACH_TEST(amds_route_needs_no_preparation_either),
		ATTACH_TEST(a_running_sdk_blocks_neither_route),
		ATTACH_TEST(an_sdk_that_could_not_detach_is_never_started),
		ATTACH_TEST(amds_attacher_may_call_the_exports),
	};

	return RUN_TESTS(tests, argc, argv);
}
