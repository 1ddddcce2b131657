/* rocreg doctor FILE..., and the command line. */
#include "doctor/clinic.h"

static void says_what_each_file_is(UNUSED void **state)
{
	struct outcome outcome;

	place("sdk", "librocprofiler-sdk.so");
	outcome = run(PATHS DOCTOR "libtool.so path/* librocprofiler-sdk.so busy");
	assert_healthy(outcome);
	assert_contains(outcome.out, "/libtool.so: a tool\n");
	assert_contains(outcome.out, "/libamdhip64.so.7: built with the shim\n");
	assert_contains(outcome.out, "/shim/librocprofiler-register.so.0: rocreg's");
	assert_contains(outcome.out, "/librocprofiler-sdk.so: the SDK\n");
	assert_contains(outcome.out, "/busy: neither a runtime nor a tool");
	assert_string_equal(query(run(DOCTOR "--json libtool.so").out,
				  "[(p['pid'], p['state'], p['tools'][0]['found']) "
				  "for p in report['processes']], report['problems']"),
			    "[(None, 'files', 'given')] []");
}

static void runs_nothing_of_a_file(UNUSED void **state)
{
	place("loud-tool", "libloud.so");
	assert_healthy(
		run("ROCP_TOOL_LIBRARIES=libloud.so LD_LIBRARY_PATH=. " DOCTOR "libloud.so"));
	/* The loader runs a library's auditor even when it only lists. */
	must_run("cc -shared -o libaudited.so -Wl,--depaudit,$PWD/libloud.so,--no-as-needed -lm");
	assert_healthy(run(DOCTOR "libaudited.so"));
	assert_false(g_file_test("was-loaded", G_FILE_TEST_EXISTS));
	play("", "local ./libloud.so");
	assert_true(g_file_test("was-loaded", G_FILE_TEST_EXISTS));
}

static void recognises_each_flaw(UNUSED void **state)
{
	static const char *const cases[][4] = {
		{ "hidden-tool", "libhidden.so", "but hidden", "visibility" },
		{ "mangled-tool", "libmangled.so", "C++ name", "extern \"C\"" },
		{ "needy-tool", "libneedy.so", "needs libdoctor-needed.so", "LD_LIBRARY_PATH" },
		{ "silent-tool", "libtorch_cpu.so", "dormant tool", "IGNORE=libtorch_cpu.so" },
		{ "actor", "libamdhip64.so.5", "built without the shim", "rocreg trace" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		place(cases[i][0], cases[i][1]);
		assert_problem(run(DOCTOR "%s", cases[i][1]), cases[i][2], cases[i][3]);
	}
	assert_healthy(run("LD_LIBRARY_PATH=$FIXTURES " DOCTOR "libneedy.so"));
	assert_problem(run(DOCTOR "\"$FIXTURES/shim-player-unexported\""), "does not export it",
		       "-rdynamic");
	place_foreign("silent-tool", "libforeign.so");
	assert_problem(run(DOCTOR "libforeign.so"), "built for IBM Z", "build of it");
	place("sdk", "a/librocprofiler-sdk.so");
	place("sdk", "b/librocprofiler-sdk.so");
	assert_problem(run(DOCTOR "a/* b/*"), "two SDKs", "Keep one");
	assert_healthy(run(DOCTOR "a/* ./a/*"));
}

static void recognises_a_dependency_that_is_too_old(UNUSED void **state)
{
	must_run("echo 'int f(void) { return 0; }' >base.c; echo 'NEW { f; };' >new; "
		 "echo 'OLD { f; };' >old; "
		 "echo 'int f(void); int rocprofiler_configure(void) { return f(); }' >tool.c; "
		 "cc -shared -fPIC -o libbase.so base.c -Wl,--version-script=new && "
		 "cc -shared -fPIC -o libnew.so tool.c -L. -lbase -Wl,-rpath,'$ORIGIN'");
	assert_healthy(run(DOCTOR "libnew.so"));
	must_run("cc -shared -fPIC -o libbase.so base.c -Wl,--version-script=old");
	assert_problem(run(DOCTOR "libnew.so"), "version `NEW' not found", "rebuild");
}

static void gives_one_line_for_a_bad_file(UNUSED void **state)
{
	struct outcome mixed;

	must_run("head -c 5000 libtool.so >cut.so; head -c 20 libtool.so >stub.so; : >empty.so; "
		 "echo text >text.so");
	assert_refused(run(DOCTOR "cut.so"), 2, "cut.so is truncated");
	assert_refused(run(DOCTOR "--json stub.so"), 2, "stub.so is truncated");
	assert_refused(run(DOCTOR "empty.so"), 2, "empty.so is empty");
	assert_refused(run(DOCTOR "text.so"), 2, "text.so is not an ELF file");
	assert_refused(run(DOCTOR "absent.so"), 2, "No such file");
	assert_refused(run(DOCTOR "path"), 2, "path is a folder");
	assert_refused(run(DOCTOR "sh"), 2, "to run it, use rocreg doctor -- sh");

	mixed = run(DOCTOR "cut.so libtool.so");
	assert_contains(mixed.out, "libtool.so: a tool");
	assert_contains(mixed.err, "cut.so is truncated");
	assert_int_equal(mixed.status, 2);
}

static void survives_damaged_files(UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	g_autofree char *bytes = NULL;
	size_t size;

	assert_true(g_file_get_contents("libtool.so", &bytes, &size, NULL));
	for (int round = 0; round < 60; round++) {
		g_autofree char *copy = g_memdup2(bytes, size);

		for (int i = 0; i < 12; i++)
			copy[g_rand_int_range(random, 16, 2048)] = (char)g_rand_int(random);
		assert_true(g_file_set_contents(text("bad%d.so", round), copy, (gssize)size, NULL));
	}
	assert_contains(run(DOCTOR "bad*.so").out, " found.\n");
}

static void explains_its_command_line(UNUSED void **state)
{
	assert_contains(must_run(DOCTOR "--help").out, "Examples:\n  rocreg doctor -- ");
	assert_refused(run(DOCTOR), 2, "give one of");
	assert_refused(run(DOCTOR "-p 1 libtool.so"), 2, "give one of");
	assert_refused(run(DOCTOR "libtool.so -- true"), 2, "give one of");
	assert_refused(run(DOCTOR "--"), 2, "no command");
	assert_refused(run(DOCTOR "-p self"), 2, "takes one PID");
	assert_refused(run(DOCTOR "libtool.so >/dev/full"), 2, "cannot write the report");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		CASE(says_what_each_file_is),        CASE(runs_nothing_of_a_file),
		CASE(recognises_each_flaw),          CASE(recognises_a_dependency_that_is_too_old),
		CASE(gives_one_line_for_a_bad_file), CASE(survives_damaged_files),
		CASE(explains_its_command_line),
	};

	return RUN_TESTS(tests, argc, argv);
}
