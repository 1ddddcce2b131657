/* The sampler as an attach uses it: started on threads that exist, and stopped again. */
#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/sample-format.h"
#include "report/folded.h"
#include "report/profile-records.h"
#include "sample/fixtures/burn.h"
#include "sample/stacks.h"
#include "support/agent.h"

static bool stopping;
static long interruptions;

static struct recording *attach(bool with_timers)
{
	struct recording *recording = recording_create(NULL);

	assert_non_null(recording);
	g_setenv(ENV_MODE, "sample", TRUE);
	g_setenv(ENV_RECORDING, recording_folder(recording), TRUE);
	g_setenv(ENV_SAMPLE_PERIOD, "100000", TRUE);
	if (with_timers)
		g_setenv(ENV_SAMPLE_TIMERS, "1", TRUE);
	else
		g_unsetenv(ENV_SAMPLE_TIMERS);
	assert_int_equal(agent_get()->tool_attach(NULL, NULL, 0, NULL), 0);
	return recording;
}

static void detach(struct recording *recording)
{
	agent_get()->tool_detach(NULL);
	assert_true(recording_check_complete(recording, NULL));
}

static void discard(struct recording *recording)
{
	recording_delete(recording);
	recording_free(recording);
}

static const char *detach_and_fold(struct recording *recording)
{
	detach(recording);
	assert_true(recording_scan(recording, NULL));

	g_autoptr(frame_names_t) names = frame_names_new(false, 0);
	struct profile_source source = { .names = names, .period = 100000 };
	g_autoptr(profile_t) profile = profile_from_recording(&source, recording, NULL);
	g_autoptr(GString) folded = folded_render(profile);

	discard(recording);
	return text("%s", folded->str);
}

static bool is_stopping(void)
{
	return __atomic_load_n(&stopping, __ATOMIC_RELAXED);
}

static NAMED void *busy(UNUSED void *data)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (!is_stopping()) {
		void *volatile memory = malloc(100000);

		free(memory);
		spin(10000);
	}
	return NULL;
}

static void *asleep(UNUSED void *data)
{
	while (!is_stopping())
		interruptions += poll(NULL, 0, 5) != 0;
	return NULL;
}

static NAMED void *brief(void *milliseconds)
{
	burn((double)(long)milliseconds);
	return NULL;
}

static void *prolific(UNUSED void *data)
{
	while (!is_stopping()) {
		pthread_join(start(brief, NULL), NULL);
		usleep(100);
	}
	return NULL;
}

static void stop_all(pthread_t *threads, size_t count)
{
	__atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	stopping = false;
}

static uintptr_t reserved_handler(void)
{
	uintptr_t action[4] = { 0 };

	syscall(SYS_rt_sigaction, 33, NULL, action, sizeof(uint64_t));
	return action[0];
}

static long mapped_pages(void)
{
	return strtol(read_file("/proc/self/statm"), NULL, 10);
}

/* First, while the process has never had a second thread. */
static void the_first_thread_may_come_during_a_session(UNUSED void **state)
{
	struct recording *recording = attach(false);

	pthread_join(start(brief, (void *)40), NULL);
	assert_true(count(detach_and_fold(recording), ";brief;") > 0);
	/* This would hang if glibc had not got its handler back. */
	pthread_t thread = start(busy, NULL);
	assert_int_equal(setuid(getuid()), 0);
	stop_all(&thread, 1);
}

static void threads_that_exist_are_sampled(UNUSED void **state)
{
	pthread_t thread = start(busy, NULL);
	clockid_t clock;

	pthread_getcpuclockid(thread, &clock);
	for (int with_timers = 0; with_timers < 2; with_timers++) {
		struct recording *recording = attach(with_timers);

		for (uint64_t end = clock_ns(clock) + 200000000; clock_ns(clock) < end;)
			usleep(1000);
		assert_true(count(detach_and_fold(recording), ";busy;") > 500);
	}
	stop_all(&thread, 1);
}

static void cycle(int count)
{
	for (int i = 0; i < count; i++) {
		struct recording *recording = attach(i % 5 == 0);

		usleep(i % 4 * 500);
		detach(recording);
		discard(recording);
	}
}

static void many_sessions_leave_nothing_behind(UNUSED void **state)
{
	pthread_t threads[] = { start(busy, NULL), start(asleep, NULL), start(prolific, NULL) };
	const char *descriptors = list_folder("/proc/self/fd");
	uintptr_t handler = reserved_handler();

	cycle(20);
	long pages = mapped_pages();
	cycle(400);
	pages = mapped_pages() - pages;
	stop_all(threads, ARRAY_SIZE(threads));

	assert_int_equal(interruptions, 0);
	assert_int_equal(reserved_handler(), handler);
	assert_string_equal(list_folder("/proc/self/fd"), descriptors);
	assert_string_equal(run("cat /proc/%d/timers", getpid()).out, "");
	assert_lacks(read_file("/proc/self/maps"), "perf_event");
	assert_lacks(read_file("/proc/self/maps"), STREAM_SUFFIX);
	skip_if_sanitized();
	/* Less than what one sampled thread maps. */
	assert_true(pages < 200);
}

static void a_forked_child_can_be_attached_to_in_turn(UNUSED void **state)
{
	struct recording *recording = attach(false);
	int status;

	if (fork() == 0) {
		pthread_join(start(brief, (void *)20), NULL);

		struct recording *own = attach(false);
		pthread_join(start(brief, (void *)40), NULL);
		_exit(count(detach_and_fold(own), ";brief;") == 0);
	}
	wait(&status);
	assert_int_equal(status, 0);
	assert_int_equal(count(detach_and_fold(recording), ";brief;"), 0);
}

/* The program prints its first line once it runs, and goes on until its input ends. */
static struct process *server_start(const char *program)
{
	struct process *server = process_start(
		"LD_PRELOAD=\"$LIB/librocprofiler-register.so.0\" exec %s serve", program);

	assert_string_equal(process_read_line(server), "serving");
	return server;
}

static const char *sample_running(const struct process *server, const char *options,
				  const char *wanted)
{
	const char *stacks = "";

	/* On a busy machine its thread may not get a core in so short a time. */
	for (int i = 0; i < 20 && count(stacks, wanted) == 0; i++)
		stacks = sample("%s -d 0.3 -p %d", options, process_pid(server));
	return stacks;
}

static void a_running_process_is_sampled_by_its_pid(UNUSED void **state)
{
	struct process *server = server_start(STACKS);

	assert_stacks(sample_running(server, "", ";leaf;"), ";leaf;", ";keep_busy;leaf;");
	assert_stacks(sample_running(server, "--timers", ";leaf;"), ";leaf;", ";keep_busy;leaf;");

	const char *stacks = sample_running(server, "--wall", ";leaf;");
	assert_stacks(stacks, "poll", FROM_MAIN "serve;");
	assert_int_equal(count(stacks, "^rocreg"), 0);
	assert_lacks(must_run(SAMPLE "-d 0.1 -p %d", process_pid(server)).err, "rocreg-attach");
	assert_lacks(read_file(text("/proc/%d/maps", process_pid(server))), "perf_event");
	assert_string_equal(run("cat /proc/%d/timers", process_pid(server)).out, "");
	assert_string_equal(process_finish(server).out, "poll gave 1\n");
}

static void a_program_that_was_rebuilt_while_it_runs_keeps_its_names(UNUSED void **state)
{
	must_run("cp " STACKS "program");

	struct process *server = server_start("./program");
	must_run("rm program; cp " HABITS "program");
	assert_stacks(sample_running(server, "", ";leaf;"), ";leaf;", ";keep_busy;leaf;");
	assert_int_equal(process_finish(server).status, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(the_first_thread_may_come_during_a_session),
		TEST(threads_that_exist_are_sampled),
		TEST(many_sessions_leave_nothing_behind),
		TEST(a_forked_child_can_be_attached_to_in_turn),
		TEST(a_running_process_is_sampled_by_its_pid),
		TEST(a_program_that_was_rebuilt_while_it_runs_keeps_its_names),
	};

	return RUN_TESTS(tests, argc, argv);
}
