/* Targets that are hard to get at, and one caller with many of them. */
#include <unistd.h>

#include "attach/target.h"

#define BRIEFLY " -d 0.01 -e ROCP_TEST_SETTING=brief"

static void assert_attaches(const struct target *target, const char *rocreg, const char *tool)
{
	must_run("%s attach -p %d -t %s" BRIEFLY, rocreg, target->pid, tool);
	assert_contains(target_command(target, "call"), " detach after 0 brief");
}

static void opting_in_needs_no_right_to_ptrace(UNUSED void **state)
{
	const char *user = geteuid() == 0 ? AS_NOBODY : "";
	const char *rocreg = text("%s bin/rocreg", user);
	struct target target;

	skip_if_sanitized(); /* the leak checker needs ptrace itself */
	share_product();
	target = target_adopt(process_start(
		"LD_LIBRARY_PATH=lib " OPTED_IN " exec %s bin/attach-target commands", user));
	target_command(&target, "hide");
	assert_attaches(&target, rocreg, "only.so");

	target = target_adopt(
		process_start("LD_LIBRARY_PATH=lib exec %s bin/attach-target commands", user));
	target_command(&target, "hide");
	assert_contains(run("%s attach -p %d -t only.so", rocreg, target.pid).err, OPTED_IN);
}

static void the_listener_outlives_the_closing_of_its_socket(UNUSED void **state)
{
	struct target target = target_start(OPTED_IN, "commands");

	skip_if_thread_sanitized();
	target_command(&target, "closeall");
	must_run("until ls -l /proc/%d/fd | grep -q socket; do sleep 0.1; done", target.pid);
	assert_attaches(&target, ROCREG, "only.so");
	assert_int_equal(count_occurrences(must_run("ls -l /proc/%d/fd", target.pid).out, "pipe:"),
			 100);
}

/* The target sees its own files in ./mine, and none of ours in ./ours. */
static struct target start_in_namespaces(const char *flags, const char *variables)
{
	need(text("unshare %s true", flags));
	must_run("mkdir -p mine ours && cp only.so ours");
	return target_adopt(process_start(
		"%s exec unshare %s sh -c 'mount -t tmpfs none ours && mount -t tmpfs none mine &&"
		"cp only.so \"$LIB/librocprofiler-register.so.0\" mine &&"
		"LD_LIBRARY_PATH=mine exec " TARGET_PROGRAM " commands'",
		variables, flags));
}

static void other_namespaces(UNUSED void **state)
{
	static const char *const routes[] = { "", OPTED_IN };
	const char *flags = geteuid() == 0 ? "--mount --net" : "--map-root-user --mount";

	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		struct target target = start_in_namespaces(flags, routes[i]);

		assert_attaches(&target, ROCREG, "$PWD/mine/only.so");
		assert_attaches(&target, ROCREG, "ours/only.so");
		must_run("cp both.so ours");
		must_run(ROCREG "attach -p %d -t ours/both.so" BRIEFLY, target.pid);
		assert_contains(target_command(&target, "call"), "passed initialize");
	}
}

static void another_pid_namespace(UNUSED void **state)
{
	static const char *const routes[] = { "", OPTED_IN };

	skip_if_sanitized();
	need("unshare --pid --fork true");
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		struct target target = {
			.process = process_start(
				"%s exec unshare --pid --kill-child " TARGET_PROGRAM " commands",
				routes[i])
		};

		process_read_line(target.process);
		target.pid = process_pid(target.process);
		assert_attaches(&target, ROCREG, "only.so --children");
	}
}

static void a_shim_of_another_build_whose_file_is_gone(UNUSED void **state)
{
	struct target target;

	skip_if_sanitized();
	must_run("cmake -S \"$SOURCE\" -B other -DROCREG_SHIM_ONLY=ON -DCMAKE_BUILD_TYPE=Debug &&"
		 "cmake --build other --target rocprofiler-register");
	target = target_start("LD_LIBRARY_PATH=other/lib", "commands");
	assert_contains(read_file(text("/proc/%d/maps", target.pid)),
			"/other/lib/librocprofiler-register");
	assert_attaches(&target, ROCREG, "only.so");
	must_run("cp --remove-destination both.so other/lib/librocprofiler-register.so.0.*");
	assert_attaches(&target, ROCREG, "only.so");
	must_run("rm -r other");
	assert_attaches(&target, ROCREG, "only.so");
}

static void two_copies_of_the_shim(UNUSED void **state)
{
	struct target target = target_start("", "commands");

	must_run("cp \"$LIB/librocprofiler-register.so.0\" librocprofiler-register-1a2b.so");
	target_command(&target, "load ./librocprofiler-register-1a2b.so");
	target_cycle(&target, "only.so", "cycling");
}

static void *cycle_often(void *pid)
{
	int failures = 0;

	for (int i = 0; i < 25; i++)
		failures += rocattach_attach(GPOINTER_TO_INT(pid)) ||
			    rocattach_detach(GPOINTER_TO_INT(pid));
	return GINT_TO_POINTER(failures || rocattach_attach(GPOINTER_TO_INT(pid)));
}

static void one_caller_holds_many_targets_from_many_threads(UNUSED void **state)
{
	struct target targets[8];
	GThread *threads[ARRAY_SIZE(targets)];

	skip_if_thread_sanitized(); /* it cannot see into GLib's locks */
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		targets[i] = target_start(i % 2 ? OPTED_IN : "", "commands");
	target_cycle(&targets[0], "both.so", "cycling");
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		threads[i] = g_thread_new("attacher", cycle_often, GINT_TO_POINTER(targets[i].pid));
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		assert_null(g_thread_join(threads[i]));
		assert_true(target_is_hooked(&targets[i]));
	}
	assert_int_equal(rocattach_detach(0), 0);
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		assert_false(target_is_hooked(&targets[i]));
}

static void a_past_signal_does_not_stand_in_the_way(UNUSED void **state)
{
	struct target target = target_start("", "handled");

	skip_if_thread_sanitized();
	assert_string_equal(process_read_line(target.process), "handled");
	must_run(ROCREG "attach -p %d -t only.so" BRIEFLY, target.pid);
	target_finish(&target);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		ATTACH_TEST(opting_in_needs_no_right_to_ptrace),
		ATTACH_TEST(the_listener_outlives_the_closing_of_its_socket),
		ATTACH_TEST(other_namespaces),
		ATTACH_TEST(another_pid_namespace),
		ATTACH_TEST(a_shim_of_another_build_whose_file_is_gone),
		ATTACH_TEST(two_copies_of_the_shim),
		ATTACH_TEST(a_past_signal_does_not_stand_in_the_way),
		ATTACH_TEST(one_caller_holds_many_targets_from_many_threads),
	};

	return RUN_TESTS(tests, argc, argv);
}
