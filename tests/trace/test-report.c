/* Merging, and what becomes of files that are not as rocreg wrote them. */
#include "report/json-scan.h"
#include "trace/events.h"

#define STEPS "push=outer malloc=20 'mark=é\"' pop start=span thread label=x free stop end"

static void a_merge_of_one_trace_is_that_trace(UNUSED void **state)
{
	struct outcome traced = must_run(TRACE CALL_TABLES STEPS);
	struct outcome merged = must_run(REPORT "trace.json ./trace.json -o copy.json");

	assert_string_equal(read_file("copy.json"), read_file("trace.json"));
	assert_contains(merged.err, strchr(traced.err, '\n') + 1);
}

static void equal_pids_from_different_files_stay_apart(UNUSED void **state)
{
	must_run(TRACE CALL_TABLES "malloc && cp trace.json other.json && " REPORT
				   "-o all.json trace.json other.json");

	struct events events = events_load("all.json");
	assert_int_equal(events_count(events, 'X', "hipMalloc"), 2);
	assert_int_not_equal(events.all[0].pid, events.all[events.count - 1].pid);
}

static void a_reformatted_trace_reads_the_same(UNUSED void **state)
{
	static const char *const edits[] = {
		"printf '\\357\\273\\277'; sed 's/$/\\r/' trace.json",
		"tr -d '\\n' < trace.json",
		"sed 's/\\([,{]\\)\"/\\1\\n\\t\"/g; s/\":/\" : /g; s/é/\\\\u00e9/' trace.json",
		"echo '{'; sed '1d;$d' trace.json; echo '],'; sed -n '1s/^{\\(.*\\),$/\\1}/p' trace.json",
	};

	must_run(TRACE CALL_TABLES STEPS);

	const char *summary = must_run(REPORT "trace.json").err;
	for (size_t i = 0; i < ARRAY_SIZE(edits); i++) {
		assert_contains(must_run("{ %s; } > EDITED.JSON; " REPORT "-o out.json EDITED.JSON",
					 edits[i])
					.err,
				summary);
		events_only(events_load("out.json"), 'i', "é\"");
	}
}

static void escapes_are_decoded(UNUSED void **state)
{
	static const char json[] = "\"\\ud83d\\ude00 \\ud83d \\u0000 \\/\\b\"";
	struct json_scan scan = { .at = json, .end = json + strlen(json) };
	g_autoptr(GString) decoded = g_string_new("old");

	assert_true(json_string(&scan, decoded));
	assert_string_equal(decoded->str, "\xf0\x9f\x98\x80 \xef\xbf\xbd \xef\xbf\xbd /\b");
}

static void a_bad_file_gets_one_line_and_spares_the_output(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "true", "cannot read bad.json: No such file" },
		{ ": > bad.json", "bad.json is empty" },
		{ "head -c 500 trace.json > bad.json", "bad.json is truncated" },
		{ "sed '$d' trace.json > bad.json", "bad.json is truncated" },
		{ "sed '9s/\"ts\":/\"ts\":x/' trace.json > bad.json",
		  "bad.json is damaged at byte" },
		{ "cat trace.json trace.json > bad.json", "bad.json is damaged at byte" },
		{ "cp \"$BIN/rocreg\" bad.json", "not a trace that rocreg wrote" },
		{ "echo '{\"traceEvents\":[]}' > bad.json", "not a trace that rocreg wrote" },
		{ "sed 's/\"version\":1/\"version\":2/' trace.json > bad.json",
		  "needs a newer rocreg" },
		{ "mkdir bad.json", "is not a recording" },
		{ "mkfifo bad.json", "not a regular file" },
		{ "ln out.json bad.json", "both an input and the output" },
	};

	must_run(TRACE CALL_TABLES STEPS "; echo good > out.json");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_refused(run("rm -rf bad.json; %s; " REPORT "-o out.json trace.json bad.json",
				   cases[i][0]),
			       1, cases[i][1]);
		assert_string_equal(must_run("cat out.json; ls -A | grep -c rocreg || true").out,
				    "good\n0\n");
	}
}

static void keep_records(const char *steps)
{
	run("mkdir tmp; TMPDIR=tmp " TRACE "-o /dev/full " CALL_TABLES "%s; mv tmp/* kept", steps);
}

static void damaged_raw_records_get_one_line(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "truncate -s 100 bad/session", "truncated" },
		{ "truncate -s 100 bad/*.stream", "truncated" },
		{ "truncate -s 300000 bad/*.stream", "truncated" },
		{ "printf junk | dd of=bad/session conv=notrunc", "damaged" },
		{ "printf '\\3' | dd of=bad/session bs=1 seek=8 conv=notrunc",
		  "needs a newer rocreg" },
		{ "dd if=/dev/zero of=$(ls bad/*.stream) bs=4096 seek=70 count=1 conv=notrunc",
		  "damaged" },
	};

	keep_records("malloc=100000");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(run("rm -rf bad; cp -r kept bad; %s 2>/dev/null; " REPORT "bad",
				   cases[i][0]),
			       1, cases[i][1]);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_merge_of_one_trace_is_that_trace),
		TEST(equal_pids_from_different_files_stay_apart),
		TEST(a_reformatted_trace_reads_the_same),
		TEST(escapes_are_decoded),
		TEST(a_bad_file_gets_one_line_and_spares_the_output),
		TEST(damaged_raw_records_get_one_line),
	};

	return RUN_TESTS(tests, argc, argv);
}
