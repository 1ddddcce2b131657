/* The rocreg command: options, output names, and standing between the user and a program. */
#include <signal.h>

#include <rocprofiler-register/version.h>

#include "trace/events.h"

#define RUN ROCREG "run "

static const char *const launchers[] = { RUN, TRACE };

static void every_command_has_help_with_examples(UNUSED void **state)
{
	const char *usage = must_run(ROCREG "--help").out;
	g_auto(GStrv) lines = g_strsplit(strstr(usage, "Commands:\n"), "\n", -1);

	assert_contains(usage, "\n  trace ");
	for (char **line = lines + 1; **line; line++) {
		const char *name = strtok(*line, " ");

		assert_contains(must_run(ROCREG "%s --help", name).out, "Examples:\n");
		assert_contains(must_run(ROCREG "help %s", name).out, text("  rocreg %s ", name));
	}
	assert_string_equal(must_run(ROCREG "--version").out,
			    "rocreg " ROCPROFILER_REGISTER_VERSION_STRING "\n");
}

static void mistakes_are_refused_before_anything_runs(UNUSED void **state)
{
	assert_refused(run(ROCREG "tarce"), 2, "no command \"tarce\"");
	assert_refused(run(TRACE "--wrong touch ran"), 2, "--wrong");
	assert_refused(run(TRACE "--"), 2, "no command to run");
	assert_refused(run(REPORT), 2, "no files");
	assert_refused(run(TRACE "-o x.txt touch ran"), 2, "must end in .json");
	assert_refused(run(TRACE "-o 100%%.json touch ran"), 2, "after %");
	assert_refused(run(TRACE "-o none/x.json touch ran"), 1, "cannot write in none");
	assert_refused(run("TMPDIR=none " TRACE "touch ran"), 1, "set TMPDIR");
	assert_string_equal(must_run("ls -A").out, "");
}

static void a_command_that_cannot_run_gets_one_line(UNUSED void **state)
{
	must_run("echo > plain; echo > here; echo '#!/no/such/shell' > script;"
		 "head -c 3000 \"$BIN/rocreg\" > cut; chmod +x here script cut");
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		assert_refused(run("%s no-such-command", launchers[i]), 127,
			       "no-such-command: command not found");
		assert_refused(run("%s here", launchers[i]), 127, "did you mean ./here?");
		assert_refused(run("%s ./plain", launchers[i]), 126, "not executable");
		assert_refused(run("%s ./script", launchers[i]), 126, "script");
		assert_refused(run("%s ./cut", launchers[i]), 126, "truncated");
	}
	assert_int_not_equal(run("ls trace.json").status, 0);
}

static void the_command_keeps_its_arguments_streams_and_status(UNUSED void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		struct outcome outcome = run(
			"echo in | %s sh -c 'cat; echo \"$@\"; echo three >&3; exit 7' - -o -- --help '' x 3>&1",
			launchers[i]);

		assert_string_equal(outcome.out, "in\n-o -- --help  x\nthree\n");
		assert_int_equal(outcome.status, 7);
		assert_string_equal(must_run("%s -- printf '%%s ' -- -h", launchers[i]).out,
				    "-- -h ");
	}
}

static void the_command_inherits_signal_dispositions_and_no_descriptor_of_ours(UNUSED void **state)
{
	static const char probe[] =
		"sh -c 'ls /proc/self/fd; exec grep -E \"Sig(Blk|Ign)\" /proc/self/status'";

	assert_string_equal(must_run("trap '' HUP; " TRACE "%s", probe).out,
			    must_run("trap '' HUP; %s", probe).out);
}

static void signals_are_passed_on_and_the_trace_is_still_written(UNUSED void **state)
{
	static const int signals[] = { SIGTERM, SIGHUP, SIGUSR1 };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct process *process =
			process_start("rm -f trace.json; mkfifo idle%zu; exec " TRACE CALL_TABLES
				      "malloc print=ready read <> idle%zu",
				      i, i);

		process_read_line(process);
		kill(process_pid(process), signals[i]);
		assert_int_equal(process_finish(process).status, 128 + signals[i]);
		events_only(events_load("trace.json"), 'X', "hipMalloc");
	}
}

static void background_children_are_waited_for_but_not_daemons(UNUSED void **state)
{
	must_run(TRACE "sh -c '(sleep 0.3; " CALL_TABLES "malloc) &'");
	events_only(events_load("trace.json"), 'X', "hipMalloc");

	/* The daemon ends only once rocreg has. */
	must_run("mkfifo pipe; " TRACE "sh -c 'setsid cat pipe &' && echo > pipe");
}

static void the_output_name_takes_pids_and_ranks(UNUSED void **state)
{
	must_run("SLURM_PROCID=12 " TRACE "-o '%%r/é %%%%-%%p.JSON' " CALL_TABLES
		 "malloc fork free end");
	assert_string_equal(must_run("ls 12 | wc -l").out, "2\n");
	must_run(
		"for f in 12/*; do p=${f#*-}; grep -q \"X\\\",\\\"pid\\\":${p%%.JSON},\" \"$f\" || exit 1; done; ls 12/'é %%-'*");
	must_run("SLURM_PROCID=0 " TRACE "true && ls trace.json");
}

static void an_old_file_keeps_its_links_and_permissions(UNUSED void **state)
{
	must_run(
		"mkdir tmp; touch real.json; chmod 600 real.json; ln -s real.json trace.json; TMPDIR=tmp " TRACE
			CALL_TABLES "malloc");
	events_only(events_load("real.json"), 'X', "hipMalloc");
	assert_string_equal(must_run("stat -c %%a real.json; ls -A tmp").out, "600\n");
}

static void it_runs_from_a_folder_with_spaces(UNUSED void **state)
{
	must_run(
		"mkdir -p 'é x/bin' 'é x/lib'; cp \"$BIN/rocreg\" 'é x/bin'; ln -s 'é x/bin/rocreg' link");
	assert_refused(run("./link trace true"), 1, "installation is incomplete");

	struct outcome outcome = must_run(
		"cp -P \"$LIB\"/librocprofiler-register.* \"$LIB/librocreg-agent.so\" 'é x/lib'; ./link trace " CALL_TABLES
		"malloc");
	assert_int_equal(summary_count(outcome.err, "hipMalloc"), 1);
}

static void progress_shows_only_on_a_terminal(UNUSED void **state)
{
	assert_contains(must_run("TERM=xterm script -qec '" TRACE "sleep 1.5' /dev/null").out,
			"rocreg: recording, ");
	assert_lacks(must_run(TRACE "sleep 1").err, "recording, ");
}

static void ours_is_the_shim_even_where_the_program_brings_another(UNUSED void **state)
{
	skip_if_sanitized();
	must_run(
		"echo 'const char *rocprofiler_register_error_string(int e) { return \"theirs\"; }' |"
		"cc -shared -fPIC -xc - -Wl,-soname,librocprofiler-register.so.0 -o librocprofiler-register.so.0 &&"
		"echo 'int puts(const char *); const char *rocprofiler_register_error_string(int);"
		"int main(void) { return !puts(rocprofiler_register_error_string(0)); }' |"
		"cc -xc - -xnone librocprofiler-register.so.0 -Wl,--disable-new-dtags,-rpath,\"$PWD\"");
	assert_string_equal(must_run("./a.out").out, "theirs\n");
	assert_string_equal(must_run(RUN "./a.out").out, "Success\n");
	assert_string_equal(
		must_run("LD_PRELOAD=./librocprofiler-register.so.0 " RUN "./a.out").out,
		"Success\n");
}

static void tools_are_found_and_listed_as_the_sdk_needs(UNUSED void **state)
{
	must_run(
		"mkdir 'a, b'; cp \"$FIXTURES/libtrace-foreign-tool.so\" 'a, b/tool.so'; cp 'a, b/tool.so' other.so");
	assert_string_equal(
		must_run(RUN "-t 'a, b/tool.so' sh -c 'cd /; " CALL_TABLES "malloc=2'").out,
		"the tool saw 2\n");

	const char *folder = g_strchomp((char *)must_run("pwd -P").out);
	assert_string_equal(
		must_run("LD_LIBRARY_PATH='a, b' " RUN
			 "-t tool.so,other.so -t ./other.so printenv ROCP_TOOL_LIBRARIES")
			.out,
		text("%s/a, b/tool.so:%s/other.so:\n", folder, folder));
}

static void a_bad_tool_gets_one_line(UNUSED void **state)
{
	must_run(
		"head -c 3000 \"$FIXTURES/libtrace-foreign-tool.so\" > cut.so; echo text > text.so");
	assert_refused(run(RUN "-t ./missing.so touch ran"), 1, "missing.so");
	assert_refused(run(RUN "-t libmissing.so touch ran"), 1, "libmissing.so");
	assert_refused(run(RUN "-t ./cut.so touch ran"), 1, "truncated");
	assert_refused(run(RUN "-t ./text.so touch ran"), 1, "ELF");
	assert_refused(run(RUN "-t \"$FIXTURES/libtrace-plain.so\" touch ran"), 1,
		       "rocprofiler_configure");
	assert_int_not_equal(run("ls ran").status, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(every_command_has_help_with_examples),
		TEST(mistakes_are_refused_before_anything_runs),
		TEST(a_command_that_cannot_run_gets_one_line),
		TEST(the_command_keeps_its_arguments_streams_and_status),
		TEST(the_command_inherits_signal_dispositions_and_no_descriptor_of_ours),
		TEST(signals_are_passed_on_and_the_trace_is_still_written),
		TEST(background_children_are_waited_for_but_not_daemons),
		TEST(the_output_name_takes_pids_and_ranks),
		TEST(an_old_file_keeps_its_links_and_permissions),
		TEST(it_runs_from_a_folder_with_spaces),
		TEST(progress_shows_only_on_a_terminal),
		TEST(ours_is_the_shim_even_where_the_program_brings_another),
		TEST(tools_are_found_and_listed_as_the_sdk_needs),
		TEST(a_bad_tool_gets_one_line),
	};

	return RUN_TESTS(tests, argc, argv);
}
