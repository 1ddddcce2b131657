/* The agent as an attach uses it: loaded late, and started and stopped under busy threads. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/recording.h"
#include "support/agent.h"
#include "trace/events.h"
#include "trace/fixtures/signatures.h"
#include "trace/fixtures/tables.h"

static int attach_to(const struct recording *recording, const char *functions)
{
	g_setenv(ENV_MODE, "trace", TRUE);
	g_setenv(ENV_RECORDING, recording ? recording_folder(recording) : "nowhere", TRUE);
	g_setenv(ENV_TRACE_FUNCTIONS, functions, TRUE);
	return agent_get()->tool_attach(NULL, NULL, 0, agent_get()->tool_data);
}

static struct recording *attach(const char *functions)
{
	struct recording *recording = recording_create(NULL);

	assert_non_null(recording);
	assert_int_equal(attach_to(recording, functions), 0);
	return recording;
}

struct tally {
	const char *name;
	long named, others;
};

static void count_call(const struct record_call *call, void *data)
{
	struct tally *tally = data;

	++*(streq(call->function->name, tally->name) ? &tally->named : &tally->others);
}

static struct tally detach(struct recording *recording, const char *name)
{
	struct tally tally = { .name = name };

	agent_get()->tool_detach(agent_get()->tool_data);
	assert_true(recording_check_complete(recording, NULL));
	assert_true(recording_scan(recording, NULL));
	assert_true(recording_read(recording, &(struct record_visitor){ .call = count_call },
				   &tally, NULL));
	recording_delete(recording);
	recording_free(recording);
	return tally;
}

static bool stopping;
static long rounds, wrong_results, empty_sessions, unwanted_calls, hooks_left;

static long call_inside(long argument)
{
	return argument + hipMalloc();
}

static void *call_all_the_time(UNUSED void *data)
{
	while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
		bool right = hipCallBack(call_inside, 41) == 42 &&
			     hipReals(1, 2, 3, 4, 5, 6, 7, 8, 9) == 123456789;

		__atomic_add_fetch(&wrong_results, !right, __ATOMIC_RELAXED);
		if (__atomic_add_fetch(&rounds, 1, __ATOMIC_RELEASE) % 64 == 0)
			usleep(10);
	}
	return NULL;
}

/* ThreadSanitizer spends megabytes on each race that it imagines inside the loader. */
#ifdef __SANITIZE_THREAD__
#define LOAD_LIMIT 10
#else
#define LOAD_LIMIT INT_MAX
#endif

static void *load_all_the_time(UNUSED void *data)
{
	for (int i = 0; i < LOAD_LIMIT && !__atomic_load_n(&stopping, __ATOMIC_RELAXED); i++) {
		void *plugin =
			dlopen(BUILD_DIR "/tests/fixtures/plugins/libtrace-plugin.so", RTLD_NOW);

		__atomic_add_fetch(&wrong_results,
				   ((int (*)(void))dlsym(plugin, "plugin_work"))() != 5,
				   __ATOMIC_RELAXED);
		dlclose(plugin);
		usleep(100);
	}
	return NULL;
}

/* Only counts faults: a failed assertion would leave the threads to spoil the later tests. */
static void cycle(int number)
{
	const char *name = number % 2 ? "hipMalloc" : "hipCallBack";
	struct recording *recording = attach(name);

	for (long start = __atomic_load_n(&rounds, __ATOMIC_ACQUIRE);
	     __atomic_load_n(&rounds, __ATOMIC_ACQUIRE) < start + 8;)
		usleep(10);

	struct tally tally = detach(recording, name);
	empty_sessions += tally.named == 0;
	unwanted_calls += tally.others;
	hooks_left += !tables_are_untouched();
}

static void a_thousand_sessions_leave_nothing_behind(UNUSED void **state)
{
	void *original = dlsym(RTLD_DEFAULT, "hipCallBack");
	const char *descriptors = list_folder("/proc/self/fd");
	size_t mappings = count_occurrences(read_file("/proc/self/maps"), "\n");
	pthread_t threads[4];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, i ? call_all_the_time : load_all_the_time, NULL);
	for (int number = 0; number < (is_sanitized ? 200 : 1000); number++)
		cycle(number);
	__atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);

	const char *maps = read_file("/proc/self/maps");
	assert_int_equal(wrong_results, 0);
	assert_int_equal(empty_sessions, 0);
	assert_int_equal(unwanted_calls, 0);
	assert_int_equal(hooks_left, 0);
	assert_string_equal(list_folder("/proc/self/fd"), descriptors);
	assert_lacks(maps, STREAM_SUFFIX);
	assert_lacks(maps, "/" SESSION_FILE);
	assert_ptr_equal(dlsym(RTLD_DEFAULT, "hipCallBack"), original);
	assert_ptr_equal(hipCallBack, original);
	/* The agent, and what each thread has once. */
	skip_if_sanitized();
	assert_in_range(count_occurrences(maps, "\n"), mappings, mappings + 50);
}

static sem_t entered, released;

static void wait_for_release(void)
{
	sem_post(&entered);
	sem_wait(&released);
}

static void *make_long_call(UNUSED void *data)
{
	hipDeviceSynchronize(wait_for_release);
	hipFree();
	return NULL;
}

static void a_call_that_outlasts_its_session_is_not_in_the_next(UNUSED void **state)
{
	struct recording *recording = attach("");
	pthread_t thread;

	sem_init(&entered, 0, 0);
	sem_init(&released, 0, 0);
	pthread_create(&thread, NULL, make_long_call, NULL);
	sem_wait(&entered);
	roctxProfilerPause(0);
	assert_int_equal(detach(recording, "hipDeviceSynchronize").named, 1);

	recording = attach("");
	sem_post(&released);
	pthread_join(thread, NULL);

	struct tally tally = detach(recording, "hipFree");
	assert_int_equal(tally.named, 1);
	assert_int_equal(tally.others, 0);
}

static void a_wrapper_that_the_program_kept_still_works(UNUSED void **state)
{
	struct recording *recording = attach("");
	int (*kept)(unsigned int) = dlsym(RTLD_DEFAULT, "hipInit");

	assert_int_equal(kept(1), 1);
	assert_int_equal(detach(recording, "hipInit").named, 1);
	assert_int_equal(kept(2), 2);
}

static void a_runtime_that_is_loaded_during_a_session_is_traced(UNUSED void **state)
{
	must_run(
		"echo 'int hsa_init(void) { return 0; } int hsa_late(void) { return 0; }"
		"__attribute__((constructor)) static void f(void) { hsa_late(); }' | cc -shared -fPIC -xc - -o late.so");

	struct recording *recording = attach("");
	void *library = dlopen("./late.so", RTLD_LAZY);

	dlclose(library);
	assert_int_equal(detach(recording, "hsa_late").named, 1);
}

static void the_child_of_an_attached_process_does_not_record(UNUSED void **state)
{
	struct recording *recording = attach("");
	int status;

	hipMalloc();
	if (fork() == 0)
		_exit(hipMalloc());
	wait(&status);
	assert_int_equal(status, 0);
	assert_int_equal(detach(recording, "hipMalloc").named, 1);
}

static void a_refused_attach_changes_nothing(UNUSED void **state)
{
	assert_int_equal(attach_to(NULL, ""), ENOENT);
	assert_true(tables_are_untouched());

	struct recording *recording = attach("");
	assert_int_equal(attach_to(recording, "nothing"), EBUSY);
	hipMalloc();
	assert_int_equal(detach(recording, "hipMalloc").named, 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_thousand_sessions_leave_nothing_behind),
		TEST(a_call_that_outlasts_its_session_is_not_in_the_next),
		TEST(a_wrapper_that_the_program_kept_still_works),
		TEST(a_runtime_that_is_loaded_during_a_session_is_traced),
		TEST(the_child_of_an_attached_process_does_not_record),
		TEST(a_refused_attach_changes_nothing),
	};

	return RUN_TESTS(tests, argc, argv);
}
