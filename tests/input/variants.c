/* Files and settings as people save and type them, and the places where they do it. */
#include "base/settings.h"
#include "input/samples.h"

#define SAMPLE_PROGRAM "\"$BUILD/samples/sample-program\""
#define FOLDER "'Meß ergebnisse (λ, 1)'"
#define GERMAN "LOCPATH=$PWD/locales LC_ALL=de_DE.UTF-8 "

/* The summary, and all that a merge keeps of the file. */
static const char *digest(const char *prefix, const char *path)
{
	const char *out = text("out%s", strrchr(path, '.'));

	return must_run("%s" REPORT "-o %s %s 2>&1 && cat %s", prefix, out, path, out).out;
}

static void check_edit_is_harmless(const char *path, const char *edit)
{
	must_run("mkdir -p edited; { %s; } < %s > edited/%s; ! cmp -s %s edited/%s", edit, path,
		 path, path, path);
	assert_string_equal(digest("", text("edited/%s", path)), digest("", path));
}

static void line_ends_and_marks_change_nothing(UNUSED void **state)
{
	static const char *const edits[] = {
		"sed 's/$/\\r/'", "tr '\\n' '\\r'", "printf '\\357\\273\\277'; cat",
		"sed 's/$/ /'",   "head -c -1",     "echo; sed G",
	};

	samples_write();
	for (size_t i = 0; i < ARRAY_SIZE(sample_files); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(edits); j++)
			check_edit_is_harmless(sample_files[i], edits[j]);
	}
}

static void json_may_be_rewritten_by_a_tool(UNUSED void **state)
{
	static const char *const dumps[] = {
		"json.load(sys.stdin), indent=4, sort_keys=True",
		"json.load(sys.stdin), separators=(',', ':')",
		"json.load(sys.stdin, object_pairs_hook=lambda pairs: dict(pairs[::-1]))",
		"json.load(sys.stdin, parse_int=float)",
	};

	need("python3 -c 'import json'");
	samples_write();
	for (size_t i = 0; i < ARRAY_SIZE(dumps); i++) {
		const char *edit =
			text("PYTHONUTF8=1 python3 -c \"import json, sys; print(json.dumps(%s))\"",
			     dumps[i]);

		check_edit_is_harmless("trace.json", edit);
		check_edit_is_harmless("runs.json", edit);
	}
}

static void files_that_were_joined_add_up(UNUSED void **state)
{
	samples_write();
	must_run(
		"mark='\\357\\273\\277'; for kind in stacks.folded runs.coz; do"
		"  sed s/time=17/time=18/ $kind > more.${kind#*.};"
		"  { printf $mark; cat $kind; printf $mark; cat more.${kind#*.}; } > both.${kind#*.};"
		"done");
	assert_string_equal(digest("", "both.folded"), digest("", "stacks.folded more.folded"));
	assert_string_equal(digest("", "both.coz"), digest("", "runs.coz more.coz"));
	assert_string_equal(digest("", "both.folded"), digest("", "flame.html more.folded"));
}

static void a_thread_without_a_name_keeps_its_samples(UNUSED void **state)
{
	must_run("echo 'nameless 5' > a.folded;" REPORT
		 "-o a.html a.folded; sed -i 's/nameless/ /' a.html;" REPORT
		 "-o b.folded a.html && " REPORT "-o c.folded b.folded");
	assert_string_equal(read_file("c.folded"), "[unnamed] 5\n");
}

static void what_cannot_be_read_is_named(UNUSED void **state)
{
	static const char *const cases[][3] = {
		{ "trace.json", "sed s/2.869/NaN/", "is damaged at byte 258, before 'NaN," },
		{ "stacks.folded", "sed s/1200/1,200/",
		  "line 1: it is not a stack followed by a count" },
		{ "runs.coz", "echo; sed s/0.35/0,35/", "line 5: \"speedup\" is missing or not a" },
		{ "runs.coz", "sed '3s/^/\\x00\\x00/'", "line 3: it holds a NUL byte" },
		{ "runs.json", "sed s/:795/:795.5/",
		  "\"duration\" is missing or has a wrong value" },
		{ "runs.json", "head -c -9", "the JSON is truncated" },
	};

	samples_write();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(run("{ %s; } < %s > bad-%s; " REPORT "bad-%s", cases[i][1],
				   cases[i][0], cases[i][0], cases[i][0]),
			       1, cases[i][2]);
	assert_refused(run("cp stacks.folded stacks.txt; " REPORT "stacks.txt"), 1,
		       "the ending .folded");
	for (size_t i = 0; i < ARRAY_SIZE(sample_files); i++) {
		const char *path = sample_files[i];

		assert_refused(run("gzip -k %s; " REPORT "%s.gz", path, path), 1, "is compressed");
		assert_refused(run("iconv -f UTF-8 -t UTF-16 %s > wide-%s; " REPORT "%s wide-%s",
				   path, path, path, path),
			       1, "is in UTF-16");
	}
}

static void globs_to_ignore_may_have_commas_between_or_in_them(UNUSED void **state)
{
	struct settings settings;

	settings_parse(
		&settings,
		(char *[]){ (char[]){ "ROCPROFILER_REGISTER_IGNORE= liba.so* , libb.so:/c,d/*:\r" },
			    NULL });
	assert_true(settings_ignore(&settings, "/lib/liba.so.1"));
	assert_true(settings_ignore(&settings, "/lib/libb.so"));
	assert_true(settings_ignore(&settings, "/c,d/libe.so"));
	assert_false(settings_ignore(&settings, "/d/libe.so"));
}

static void options_are_read_as_people_type_them(UNUSED void **state)
{
	static const char *const lists[] = { " ROCTXRANGEPOP;", "roctxMarkA\troctxRangePop,\r" };
	const char *plan =
		must_run(
			"\"$BIN/rocreg\" causal --plan - -n ' 010 ' --seed 08 --function 'f; g;' true")
			.out;

	assert_int_equal(count_occurrences(plan, " --function f "), 10);
	assert_contains(plan, " --function g --seed 9 ");
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		assert_int_equal(
			summary_count(
				must_run(TRACE "--function '%s' " SAMPLE_PROGRAM, lists[i]).err,
				"roctxRangePop"),
			1000);
}

static void need_german(void)
{
	need("mkdir locales && localedef -i de_DE -f UTF-8 ./locales/de_DE.UTF-8");
	assert_string_equal(must_run(GERMAN "locale decimal_point").out, ",\n");
}

static void a_decimal_comma_locale_changes_nothing(UNUSED void **state)
{
	need_german();
	samples_write();
	for (size_t i = 0; i < ARRAY_SIZE(sample_files); i++)
		assert_string_equal(digest(GERMAN, sample_files[i]), digest("", sample_files[i]));

	const char *plan = "\"$BIN/rocreg\" causal --plan - -o plan.coz --seed 1 -d";
	must_run(GERMAN "%s 1.5 true && " GERMAN "%s 1,5 true", plan, plan);
	assert_refused(run(GERMAN "%s 1,500 true", plan), 2, "can be read in two ways");

	/* bash takes up the locale, with the agent in it. */
	skip_if_sanitized();
	const char *script = "bash -c 'for ((i = 0; i < 100000; i++)); do :; done; printf %.1f 1'";
	assert_string_equal(must_run(GERMAN "\"$BIN/rocreg\" sample -o de.html %s", script).out,
			    "1,0");
	assert_contains(must_run(REPORT "de.html").err, " ms  ");
}

static void folders_may_have_any_name_in_any_locale(UNUSED void **state)
{
	static const char *const locales[] = { "C", "C.UTF-8" };

	must_run("mkdir " FOLDER "; cp " SAMPLE_PROGRAM " " FOLDER "/'mein prögramm';"
		 "cp \"$BUILD/samples/libsample-tool.so\" " FOLDER "/wërkzeug.so");

	const char *with_tool =
		must_run("ROCP_TOOL_LIBRARIES=\"$BUILD/samples/libsample-tool.so\" " SAMPLE_PROGRAM
			 " 2>&1")
			.out;
	for (size_t i = 0; i < ARRAY_SIZE(locales); i++) {
		const char *there =
			text("cd " FOLDER "; export LC_ALL=%s TMPDIR=\"$PWD\"; \"$BIN/rocreg\"",
			     locales[i]);

		must_run("%s trace -o \"$PWD/spür 1.json\" './mein prögramm'", there);
		assert_int_equal(summary_count(must_run("%s report 'spür 1.json'", there).err,
					       "count primes"),
				 1000);
		must_run("%s sample -o 'spür 1.html' './mein prögramm'", there);
		assert_contains(read_file("Meß ergebnisse (λ, 1)/spür 1.html"), "mein prögramm");
		assert_int_equal(
			count_occurrences(
				must_run("%s run -t \"$PWD/wërkzeug.so\" './mein prögramm' 2>&1",
					 there)
					.out,
				"\n"),
			count_occurrences(with_tool, "\n"));
		assert_contains(must_run("%s doctor \"$PWD/wërkzeug.so\"", there).out,
				"Meß ergebnisse (λ, 1)/wërkzeug.so");
		assert_contains(must_run("%s causal --list './mein prögramm' 2>&1", there).out,
				"count_primes");
		assert_refused(run("%s report fëhlt.json", there), 1, "cannot read fëhlt.json");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(line_ends_and_marks_change_nothing),
		TEST(json_may_be_rewritten_by_a_tool),
		TEST(files_that_were_joined_add_up),
		TEST(a_thread_without_a_name_keeps_its_samples),
		TEST(what_cannot_be_read_is_named),
		TEST(globs_to_ignore_may_have_commas_between_or_in_them),
		TEST(options_are_read_as_people_type_them),
		TEST(a_decimal_comma_locale_changes_nothing),
		TEST(folders_may_have_any_name_in_any_locale),
	};

	return RUN_TESTS(tests, argc, argv);
}
