/* Each way of getting the product gives one that works outside the checkout, also once moved. */
#include <rocprofiler-register/version.h>

#include "support/support.h"

#define PREFIX "\"$PWD/the präfix\""

static void assert_traces(const char *rocreg, const char *program)
{
	const char *summary = must_run("%s trace -o trace.json -- %s", rocreg, program).err;

	assert_contains(summary, "count primes");
	assert_int_equal(count_occurrences(read_file("trace.json"), "\"count primes\""), 1000);
	assert_string_equal(must_run("%s --version", rocreg).out,
			    "rocreg " ROCPROFILER_REGISTER_VERSION_STRING "\n");
}

static void assert_works_once_moved(const char *prefix)
{
	must_run("mv %s " PREFIX " && cp -r \"$SOURCE/samples\" . &&"
		 "cmake -S samples -B out -DCMAKE_PREFIX_PATH=" PREFIX " && cmake --build out",
		 prefix);
	assert_traces(PREFIX "/bin/rocreg", "out/sample-program");
	assert_contains(
		must_run(PREFIX "/bin/rocreg run -t out/libsample-tool.so -- out/sample-program")
			.err,
		"1000 calls");
	assert_lacks(must_run("readelf -d " PREFIX "/bin/* " PREFIX "/lib/*.so").out, BUILD_DIR);
}

static void install_with_a_prefix_or_destdir(UNUSED void **state)
{
	skip_if_sanitized();
	must_run("DESTDIR=$PWD/stage cmake --install \"$BUILD\" --prefix /opt/any");
	assert_works_once_moved("stage/opt/any");
}

static void the_tarball(UNUSED void **state)
{
	skip_if_sanitized();
	must_run(
		"cpack --config \"$BUILD/CPackConfig.cmake\" -G TGZ -B \"$PWD/made\" && tar xf made/*.tar.gz");
	assert_works_once_moved("rocreg-*");
}

static void the_debian_packages(UNUSED void **state)
{
	const char *depends;

	skip_if_sanitized();
	need("command -v dpkg-shlibdeps");
	must_run("cpack --config \"$BUILD/CPackConfig.cmake\" -G DEB -B \"$PWD/made\" &&"
		 "for package in made/*.deb; do dpkg-deb -x $package root; done");
	depends = must_run("dpkg-deb -f made/rocreg-shim_*.deb Depends").out;
	assert_true(g_regex_match_simple("^libc6 \\([^,]*\\)\n$", depends, 0, 0));
	assert_contains(must_run("dpkg-deb -f made/rocreg_*.deb Depends").out, "rocreg-shim (= ");
	assert_lacks(
		must_run("dpkg-deb -c made/rocreg_*.deb; dpkg-deb -c made/rocreg-shim_*.deb").out,
		"rocattach.so");
	assert_works_once_moved("root/usr");
}

static void fetchcontent_from_a_git_url(UNUSED void **state)
{
	skip_if_sanitized();
	must_run("mkdir origin && (cd \"$SOURCE\" && tar c --exclude='./build*' --exclude=.git .) |"
		 "tar x -C origin && cd origin && git init -q && git add . &&"
		 "git -c user.name=test -c user.email=test@localhost commit -qm test && git tag v");
	must_run(
		"cp -r \"$SOURCE/samples\" . && echo \"cmake_minimum_required(VERSION 3.16)\n"
		"project(user C)\ninclude(FetchContent)\n"
		"FetchContent_Declare(rocreg GIT_REPOSITORY file://$PWD/origin GIT_TAG v)\n"
		"FetchContent_MakeAvailable(rocreg)\nadd_subdirectory(samples)\" >CMakeLists.txt &&"
		"cmake -B out && cmake --build out -j 2");
	assert_traces("out/_deps/rocreg-build/bin/rocreg", "out/samples/sample-program");
	must_run("cmake --install out --prefix installed && rm -r out origin");
	assert_works_once_moved("installed");
}

static void install_here(void)
{
	must_run("cmake --install \"$BUILD\" --prefix first && mv first " PREFIX);
}

static void the_setup_script_and_the_module_find_their_prefix(UNUSED void **state)
{
	const char *show =
		"command -v rocreg; echo $LD_LIBRARY_PATH; pkg-config --modversion rocprofiler-register";
	g_autofree char *here = g_get_current_dir();
	const char *expected = text(
		"%s/the präfix/bin/rocreg\n%s/the präfix/lib\n" ROCPROFILER_REGISTER_VERSION_STRING
		"\n",
		here, here);

	install_here();
	g_unsetenv("LD_LIBRARY_PATH");
	assert_string_equal(
		must_run("bash -c '. " PREFIX "/share/rocprofiler-register/setup-env.sh; %s'", show)
			.out,
		expected);
	if (!g_file_test("/usr/share/modules/init/bash", G_FILE_TEST_EXISTS))
		skip();
	assert_string_equal(
		must_run(
			"LC_ALL=C.UTF-8 bash -c '. /usr/share/modules/init/bash; module use " PREFIX
			"/share/modulefiles; module load rocprofiler-register; %s'",
			show)
			.out,
		expected);
}

static void every_command_has_a_sound_man_page(UNUSED void **state)
{
	g_auto(GStrv) commands = NULL;

	install_here();
	commands = g_strsplit(
		must_run(
			"\"$BIN/rocreg\" --help | awk '/^Commands/, /^$/ { if (NF > 1) print $1 }'")
			.out,
		"\n", -1);
	assert_true(g_strv_length(commands) > 7);
	for (char **command = commands; **command; command++) {
		struct outcome page = must_run("groff -man -ww -Tascii -P-cbou " PREFIX
					       "/share/man/man1/rocreg-%s.1",
					       *command);

		assert_string_equal(page.err, "");
		assert_contains(page.out, "OPTIONS\n");
		assert_contains(strstr(page.out, "EXAMPLES\n"), text("rocreg %s ", *command));
	}
	assert_string_equal(must_run("for page in " PREFIX
				     "/share/man/*/*; do groff -man -ww -z \"$page\"; done")
				    .err,
			    "");
}

static void every_link_in_the_installed_manual_leads_to_a_file(UNUSED void **state)
{
	install_here();
	assert_contains(must_run("cd " PREFIX "/share/doc/rocprofiler-register && "
				 "grep -ohP '\\]\\(\\K[^):#]+(?=[)#])' *.md | xargs ls -d")
				.out,
			"trace.md");
	must_run("cmp \"$SOURCE/docs/sample.png\" " PREFIX
		 "/share/doc/rocprofiler-register/sample.png");
}

static const char *completions(const char *line)
{
	return must_run(
		       "PATH=$BIN:$PATH bash -c '. \"$SOURCE/share/completion.bash\"; COMP_WORDS=(%s);"
		       "COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
		       "_rocreg rocreg \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo ${COMPREPLY[*]}'",
		       line)
		.out;
}

static void bash_completes_commands_options_and_pids(UNUSED void **state)
{
	assert_string_equal(completions("rocreg r"), "run report\n");
	assert_string_equal(completions("rocreg attach --c"), "--children\n");
	assert_string_equal(completions("rocreg trace --o"), "--output\n");
	assert_contains(text(" %s", completions("rocreg trace -p 1")), " 1");
	assert_contains(completions("rocreg trace -- rocprof-a"), "rocprof-attach");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(install_with_a_prefix_or_destdir),
		TEST(the_tarball),
		TEST(the_debian_packages),
		TEST(fetchcontent_from_a_git_url),
		TEST(the_setup_script_and_the_module_find_their_prefix),
		TEST(every_command_has_a_sound_man_page),
		TEST(every_link_in_the_installed_manual_leads_to_a_file),
		TEST(bash_completes_commands_options_and_pids),
	};

	return RUN_TESTS(tests, argc, argv);
}
