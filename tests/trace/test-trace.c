/* What a trace holds. */
#include <stdlib.h>
#include <unistd.h>

#include "trace/events.h"

static struct events trace_steps(const char *options, const char *steps)
{
	must_run(TRACE "%s -- " CALL_TABLES "%s", options, steps);
	return events_load("trace.json");
}

static void every_slot_of_every_table_is_traced_by_name(UNUSED void **state)
{
	/* For each table: its first function, its last, and the slot after that. */
	static const char *const tables[][4] = {
		{ "hip", "hipApiName", "hipMemGetHandleForAddressRange", "hip_table0_slot477" },
		{ "hip_compiler", "__hipPopCallConfiguration", "__hipUnregisterFatBinary",
		  "hip_compiler_table0_slot9" },
		{ "rccl", "ncclAllGather", "ncclCommDeregister", "rccl_table0_slot37" },
		{ "rocdecode", "rocDecCreateVideoParser", "rocDecDestroyBitstreamReader",
		  "rocdecode_table0_slot16" },
		{ "rocjpeg", "rocJpegStreamCreate", "rocJpegGetErrorName", "rocjpeg_table0_slot9" },
		{ "hipFile", "hipFile_table0_slot0", "hipFile_table0_slot1" },
		{ "roctx", "roctxMarkA", "roctxGetThreadId", "roctx_table0_slot6" },
		{ "roctx", "roctxProfilerPause", "roctxProfilerResume", "roctx_table1_slot2" },
		{ "roctx", "roctxNameOsThread", "roctxNameHipStream", "roctx_table2_slot4" },
		{ "hsa", "hsa_init", "hsa_executable_iterate_program_symbols",
		  "hsa_table0_slot125" },
		{ "hsa", "hsa_amd_coherency_get_type", "hsa_amd_portable_export_dmabuf_v2",
		  "hsa_table1_slot74" },
		{ "hsa", "hsa_ext_program_create", "hsa_ext_program_finalize", "hsa_table2_slot6" },
		{ "hsa", "hsa_ext_image_get_capability", "hsa_ext_image_create_with_layout",
		  "hsa_table3_slot13" },
		{ "hsa", "hsa_amd_tool_scratch_event_alloc_start",
		  "hsa_amd_tool_scratch_event_async_reclaim_end", "hsa_table4_slot6" },
		{ "hsa", "hsa_ven_amd_pcs_iterate_configuration", "hsa_ven_amd_pcs_flush",
		  "hsa_table5_slot7" },
		{ "hsa", "hsa_table6_slot0" },
	};
	struct events events = trace_steps("", "all");

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (size_t j = 1; j < 4 && tables[i][j]; j++)
			assert_string_equal(events_only(events, 'X', tables[i][j])->category,
					    tables[i][0]);
	}
	/* The slots, and the range that a push and a pop make. */
	assert_int_equal(events_count(events, 'X', NULL), 808 + 1);
	for (size_t i = 0; i < events.count; i++) {
		if (events.all[i].phase == 'X')
			events_only(events, 'X', events.all[i].name);
	}
}

static void a_table_that_is_registered_again_is_traced_once(UNUSED void **state)
{
	struct events events = trace_steps("", "hsa restart-hsa hsa restart-hsa hsa");

	assert_int_equal(events_count(events, 'X', "hsa_init"), 3);
}

static void times_agree_with_the_wall_clock(UNUSED void **state)
{
	static const char *const clocks[] = { "", "TSC", "' Monotonic\r'" };
	const int64_t slack = 200000;

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		char *rest;
		struct outcome outcome = must_run(
			"ROCREG_CLOCK=%s " TRACE CALL_TABLES "time nap-in-call time", clocks[i]);
		int64_t before = strtoll(outcome.out, &rest, 10), after = strtoll(rest, NULL, 10);
		const struct event *call =
			events_only(events_load("trace.json"), 'X', "hipDeviceSynchronize");

		assert_in_range(call->start, before - slack, after);
		assert_in_range(call->end, call->start + 20000000 - slack, after + slack);
	}
}

static void marks_and_ranges_appear_under_their_messages(UNUSED void **state)
{
	struct events events = trace_steps("", "push=outer push=inner malloc pop mark=here pop pop "
					       "start=span thread stop end push=open");
	const struct event *outer = events_only(events, 'X', "outer");
	const struct event *inner = events_only(events, 'X', "inner");
	const struct event *call = events_only(events, 'X', "hipMalloc");

	assert_true(outer->start <= inner->start && inner->start <= call->start);
	assert_true(call->end <= inner->end && inner->end <= outer->end);
	assert_in_range(events_only(events, 'i', "here")->start, inner->end, outer->end);
	assert_true(events_only(events, 'b', "span")->start <
		    events_only(events, 'e', "span")->start);
	assert_int_not_equal(events_only(events, 'b', "span")->tid,
			     events_only(events, 'e', "span")->tid);
	events_only(events, 'B', "open");
	assert_int_equal(events_count(events, 'X', "roctxRangePop"), 3);
}

static void threads_and_processes_have_their_names(UNUSED void **state)
{
	struct events events =
		trace_steps("", "malloc name=late thread free name=worker end "
				"thread memcpy 'label=a label of more than 15 bytes' name=no end");
	const struct event *main_call = events_only(events, 'X', "hipMalloc");
	int pid = main_call->pid;

	assert_int_equal(main_call->tid, pid);
	assert_string_equal(events_label(events, pid, 0), "trace-call-tables");
	assert_string_equal(events_label(events, pid, pid), "late");
	assert_string_equal(events_label(events, pid, events_only(events, 'X', "hipFree")->tid),
			    "worker");
	assert_string_equal(events_label(events, pid, events_only(events, 'X', "hipMemcpy")->tid),
			    "a label of more than 15 bytes");
}

static void threads_show_their_parents_but_only_where_a_runtime_is_used(UNUSED void **state)
{
	struct events events = trace_steps("", "thread print end exec thread free end");
	const struct event *start = events_only(events, 'i', "thread start");

	assert_int_equal(start->tid, events_only(events, 'X', "hipFree")->tid);
	assert_contains(read_file("trace.json"), text("{\"parent\":%d}", start->pid));
	events_only(events, 'M', "process_name");
}

static void pausing_all_threads_is_honoured(UNUSED void **state)
{
	struct events events =
		trace_steps("", "push=shown pause malloc mark=hidden push=hidden start=hidden "
				"thread malloc end resume free pop stop memcpy pop");

	assert_int_equal(events_count(events, 'X', "hipMalloc"), 0);
	assert_lacks(read_file("trace.json"), "hidden");
	events_only(events, 'X', "hipFree");
	assert_true(events_only(events, 'X', "shown")->end >=
		    events_only(events, 'X', "hipMemcpy")->end);
}

static void pausing_one_thread_leaves_the_others(UNUSED void **state)
{
	struct events events =
		trace_steps("", "thread pause=main free end malloc resume=self memcpy "
				"pause thread resume=self hsa end malloc");

	assert_int_equal(events_count(events, 'X', "hipMalloc"), 0);
	events_only(events, 'X', "hipFree");
	events_only(events, 'X', "hipMemcpy");
	events_only(events, 'X', "hsa_init");
}

static void calls_are_filtered_by_runtime_and_name(UNUSED void **state)
{
	struct events events = trace_steps("--runtime ' RCCL, rocjpeg,' --runtime hipfile", "all");

	assert_int_equal(events_count(events, 'X', NULL), 38 + 10 + 2);
	assert_int_equal(events_count(events, 'i', NULL), 0);

	events = trace_steps("--function 'hipMemcpy2D*,hsa_init' --exclude '*Array*,*_spt'", "all");
	assert_int_equal(events_count(events, 'X', NULL) - events_count(events, 'X', ""), 3);
	events_only(events, 'X', "hipMemcpy2DAsync");

	events = trace_steps("--runtime hip", "pause malloc resume free");
	events_only(events, 'X', NULL);
}

static void any_bytes_in_a_message_stay_text(UNUSED void **state)
{
	static const char expected[] = "\"}],\\ \n\t\033[2J</script>%s \xc3\xa9 \xef\xbf\xbd";
	struct outcome outcome = must_run(
		"m=$(printf '\"}],\\\\ \\n\\t\\033[2J</script>%%%%s \\303\\251 \\377');" TRACE
			CALL_TABLES "\"mark=$m\" \"push=$m\" pop \"label=$m\" && " REPORT
		"-o again.json trace.json");
	static const char *const files[] = { "trace.json", "again.json" };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct events events = events_load(files[i]);
		const struct event *mark = events_only(events, 'i', expected);

		events_only(events, 'X', expected);
		assert_string_equal(events_label(events, mark->pid, mark->tid), expected);
	}
	assert_lacks(outcome.err, "\033");
	assert_contains(outcome.err, "\\n\\t\\x1b[2J</script>%s \xc3\xa9");
}

static void similar_messages_are_told_apart(UNUSED void **state)
{
	struct events events = trace_steps("", "alternating-marks=18000");

	for (int i = 0; i < 3; i++)
		assert_int_equal(
			events_count(events, 'i', text("the same start %d and the same end", i)),
			6000);
}

static void a_long_message_is_whole(UNUSED void **state)
{
	struct events events =
		trace_steps("", "$(for i in 1 2 3 4; do printf 'mark=%0120000d ' 7; done)");

	assert_int_equal(events_count(events, 'i', text("%0120000d", 7)), 4);
}

static void the_summary_agrees_with_the_events(UNUSED void **state)
{
	must_run(
		"echo '{\"otherData\":{\"format\":\"rocreg-trace\",\"version\":1,\"origin_ns\":\"0\"},"
		"\"traceEvents\":[{\"name\":\"f\",\"cat\":\"hip\",\"ph\":\"X\",\"ts\":0,\"dur\":0.5},"
		"{\"name\":\"f\",\"cat\":\"hip\",\"ph\":\"X\",\"ts\":1,\"dur\":2500},"
		"{\"name\":\"g\",\"cat\":\"hip\",\"ph\":\"X\",\"ts\":1e4,\"dur\":1.5e7}]}' > t.json");
	assert_string_equal(must_run(REPORT "t.json").err,
			    "Calls    Total     Mean      Max  Function\n"
			    "    1   15.0 s   15.0 s   15.0 s  g\n"
			    "    2  2.50 ms  1.25 ms  2.50 ms  f\n");
}

static void forks_and_execs_are_followed(UNUSED void **state)
{
	struct events events = trace_steps("", "malloc=3 fork free end malloc=2 exec memcpy");
	int parent = events_only(events, 'X', "hipMemcpy")->pid;
	const struct event *child = events_only(events, 'X', "hipFree");

	assert_int_equal(events_count(events, 'X', "hipMalloc"), 5);
	assert_int_not_equal(child->pid, parent);
	assert_int_equal(child->tid, child->pid);
}

static void a_fork_behind_libcs_back_leaves_the_parents_records_alone(UNUSED void **state)
{
	skip_if_sanitized();
	struct events events = trace_steps("", "free raw-fork malloc=100000 end memcpy");

	assert_int_equal(events_count(events, 'X', NULL), 2);
}

static void a_tool_runs_beside_the_trace(UNUSED void **state)
{
	struct outcome outcome = must_run(
		"ROCP_TOOL_LIBRARIES=\"$FIXTURES/libtrace-foreign-tool.so\" " TRACE CALL_TABLES
		"malloc=7");

	assert_string_equal(outcome.out, "the tool saw 7\n");
	assert_int_equal(summary_count(outcome.err, "hipMalloc"), 7);
}

static void a_rank_that_cannot_reach_the_recording_says_so(UNUSED void **state)
{
	assert_contains(must_run(TRACE "env ROCREG_RECORDING=/elsewhere SLURM_PROCID=1 true").err,
			"is not recorded: /elsewhere: No such file");
}

static void an_empty_trace_says_why(UNUSED void **state)
{
	assert_contains(must_run(TRACE "true").err, "no runtime registered");
	assert_contains(must_run("ROCPROFILER_REGISTER_SECURE=1 " TRACE "true").err,
			"ROCPROFILER_REGISTER_SECURE refused it");
	assert_int_equal(events_load("trace.json").count, 0);
	assert_contains(must_run(TRACE CALL_TABLES).err, "never called");
	assert_contains(must_run(TRACE "--function nothing " CALL_TABLES "malloc").err,
			"no call passed");
	assert_contains(must_run("ROCPROFILER_REGISTER_ENABLED=0 " TRACE CALL_TABLES "malloc").err,
			"ROCPROFILER_REGISTER_ENABLED");
	assert_contains(must_run("echo 'int main(void) { return 0; }' | cc -static -xc - && " TRACE
				 "./a.out")
				.err,
			"static");
}

static void an_unknown_clock_is_refused(UNUSED void **state)
{
	assert_refused(run("ROCREG_CLOCK=wall " TRACE "echo ran"), 2,
		       "ROCREG_CLOCK takes monotonic or tsc, not \"wall\"");
}

static void a_process_with_its_own_tmp_says_so(UNUSED void **state)
{
	const char *flags = geteuid() == 0 ? "--mount" : "--map-root-user --mount";

	need(text("unshare %s true", flags));
	assert_contains(must_run("mkdir tmp && TMPDIR=$PWD/tmp " TRACE
				 "unshare %s sh -c 'mount -t tmpfs none tmp && exec true'",
				 flags)
				.err,
			"is not recorded");
}

static void a_daemon_that_outlives_the_recording_says_nothing(UNUSED void **state)
{
	must_run(
		"mkdir tmp && mkfifo go done && TMPDIR=$PWD/tmp " TRACE
		"sh -c 'setsid sh -c \"cat go; (env echo ran; rmdir tmp; env echo on) >done 2>&1\" >/dev/null 2>&1 &'");
	assert_string_equal(must_run("echo >go; cat done").out, "ran\non\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(every_slot_of_every_table_is_traced_by_name),
		TEST(a_table_that_is_registered_again_is_traced_once),
		TEST(times_agree_with_the_wall_clock),
		TEST(marks_and_ranges_appear_under_their_messages),
		TEST(threads_and_processes_have_their_names),
		TEST(threads_show_their_parents_but_only_where_a_runtime_is_used),
		TEST(pausing_all_threads_is_honoured),
		TEST(pausing_one_thread_leaves_the_others),
		TEST(calls_are_filtered_by_runtime_and_name),
		TEST(any_bytes_in_a_message_stay_text),
		TEST(similar_messages_are_told_apart),
		TEST(a_long_message_is_whole),
		TEST(the_summary_agrees_with_the_events),
		TEST(forks_and_execs_are_followed),
		TEST(a_fork_behind_libcs_back_leaves_the_parents_records_alone),
		TEST(a_tool_runs_beside_the_trace),
		TEST(a_rank_that_cannot_reach_the_recording_says_so),
		TEST(an_empty_trace_says_why),
		TEST(an_unknown_clock_is_refused),
		TEST(a_process_with_its_own_tmp_says_so),
		TEST(a_daemon_that_outlives_the_recording_says_nothing),
	};

	return RUN_TESTS(tests, argc, argv);
}
