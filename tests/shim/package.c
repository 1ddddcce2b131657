/* The library as a file, and the package that runtimes and tools build against. */
#include "support/support.h"

#define SHIM "\"$LIB/librocprofiler-register.so.0\""

static void it_exports_the_contract_and_the_tool_api_unversioned(UNUSED void **state)
{
	assert_string_equal(must_run("nm -D --defined-only " SHIM " | cut -d ' ' -f 2-").out,
			    "T rocprofiler_register_attach\n"
			    "T rocprofiler_register_detach\n"
			    "T rocprofiler_register_error_string\n"
			    "T rocprofiler_register_hook\n"
			    "T rocprofiler_register_invoke_all_registrations\n"
			    "T rocprofiler_register_invoke_nonpropagated_registrations\n"
			    "T rocprofiler_register_iterate_registration_info\n"
			    "T rocprofiler_register_library_api_table\n"
			    "T rocprofiler_register_subscribe\n"
			    "T rocprofiler_register_unhook\n"
			    "T rocprofiler_register_unsubscribe\n");
	assert_contains(must_run("readelf -n " SHIM).out, "Build ID");
}

static void it_needs_libc_alone_and_is_small(UNUSED void **state)
{
	skip_if_sanitized();
	/* Before glibc 2.34, libc came in three files. */
	assert_string_equal(must_run("objdump -p " SHIM " | awk '/NEEDED/ { print $2 }' |"
				     "grep -v -e libdl.so -e libpthread.so")
				    .out,
			    "libc.so.6\n");
	must_run("strip -o stripped " SHIM);
	assert_in_range(strtol(must_run("stat -c %%s stripped").out, NULL, 10), 1, 64 * 1024);
}

static void the_headers_stand_alone_in_c_and_cxx(UNUSED void **state)
{
	static const char *const compilers[] = { "cc -std=c99 -xc", "c++ -std=c++11 -xc++" };

	write_file("user.txt",
		   "#include <rocprofiler-register/tool.h>\n"
		   "#include <rocprofiler-register/tool-protocol.h>\n"
		   "ROCPROFILER_REGISTER_DEFINE_IMPORT(hip, ROCPROFILER_REGISTER_VERSION)\n"
		   "#if ROCPROFILER_REGISTER_COMPUTE_VERSION_4(6, 4, 1, 9) != 60401 || \\\n"
		   "    ROCPROFILER_REGISTER_COMPUTE_VERSION_2(1 + 1, 3) != 20300\n"
		   "#error wrong version\n"
		   "#endif\n");
	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++)
		assert_contains(
			must_run("%s -Wall -Wextra -pedantic -Werror -fvisibility=hidden -shared"
				 " -fPIC -I\"$SOURCE/include\" -I\"$BUILD/include\" user.txt"
				 " -o user.so && nm -D user.so",
				 compilers[i])
				.out,
			"T rocprofiler_register_import_hip\n");
}

static void the_samples_build_against_a_shim_only_install_that_was_moved(UNUSED void **state)
{
	struct outcome outcome;

	skip_if_sanitized();
	must_run("PKG_CONFIG=false CXX=false cmake -S \"$SOURCE\" -B build -DROCREG_SHIM_ONLY=ON &&"
		 "cmake --build build --target rocprofiler-register &&"
		 "cmake --install build --prefix first && mv first 'the prefix'");
	must_run(
		"cp -r \"$SOURCE/samples\" . &&"
		"cmake -S samples -B out -DCMAKE_PREFIX_PATH=\"$PWD/the prefix\" && cmake --build out");
	outcome = must_run("ROCP_TOOL_LIBRARIES=out/libsample-tool.so out/sample-program");
	assert_contains(outcome.err, "1000 calls");

	must_run(
		"mv 'the prefix' prefix && export PKG_CONFIG_PATH=prefix/lib/pkgconfig &&"
		"cc -shared -fPIC samples/runtime.c $(pkg-config --cflags --libs rocprofiler-register)"
		" -pthread -Wl,--no-undefined");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(it_exports_the_contract_and_the_tool_api_unversioned),
		TEST(it_needs_libc_alone_and_is_small),
		TEST(the_headers_stand_alone_in_c_and_cxx),
		TEST(the_samples_build_against_a_shim_only_install_that_was_moved),
	};

	return RUN_TESTS(tests, argc, argv);
}
