/*
 * usage: bench-scale-program [WHAT COUNT]...
 * A program whose every dimension can be turned up: libraries (./0.so...), tables, threads,
 * sleepers (threads that stay), processes, calls, rounds (each with a progress point), work (in
 * ./large-COUNT.so, which has that many functions), and wait (for the end of its input).
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rocreg/progress.h>

#include "attach/fixtures/target.h"

enum {
	TABLES_MAX = 100000,
	THREADS_MAX = 10000,
	SMALL_STACK = 128 << 10
};

static struct target_table tables[TABLES_MAX];
static pthread_barrier_t all_started;

static long real(long value)
{
	return value + 1;
}

static void *call(void *count)
{
	for (long i = 0; i < (long)count; i++)
		CHECK(__atomic_load_n(&tables[0].call, __ATOMIC_RELAXED)(i) == i + 1);
	return NULL;
}

static void register_tables(long count)
{
	for (long i = 0; i < count && i < TABLES_MAX; i++) {
		rocprofiler_register_library_indentifier_t id;
		void *one = &tables[i];

		tables[i] = (struct target_table){ sizeof(tables[i]), real };
		rocprofiler_register_library_api_table("rccl", NULL, 1, &one, 1, &id);
	}
}

static void *open_numbered(const char *prefix, long number)
{
	char path[64];
	void *library;

	snprintf(path, sizeof(path), "./%s%ld.so", prefix, number);
	library = dlopen(path, RTLD_LAZY);
	CHECK(library);
	return library;
}

static void *call_among_others(void *count)
{
	call(count);
	pthread_barrier_wait(&all_started);
	return NULL;
}

static void *sleep_for_good(void *count)
{
	call(count);
	pause();
	return NULL;
}

static void run_threads(long count, bool stay)
{
	static pthread_t threads[THREADS_MAX];
	pthread_attr_t attributes;

	CHECK(count <= THREADS_MAX &&
	      !pthread_barrier_init(&all_started, NULL, (unsigned int)count));
	CHECK(!pthread_attr_init(&attributes) &&
	      !pthread_attr_setstacksize(&attributes, SMALL_STACK));
	for (long i = 0; i < count; i++)
		CHECK(!pthread_create(&threads[i], &attributes,
				      stay ? sleep_for_good : call_among_others, (void *)10));
	for (long i = 0; i < count && !stay; i++)
		CHECK(!pthread_join(threads[i], NULL));
}

static void run_processes(long count)
{
	while (count--) {
		pid_t child = fork();
		int status;

		if (child == 0)
			_exit(execl("/proc/self/exe", "child", "calls", "10", NULL));
		CHECK(waitpid(child, &status, 0) == child && status == 0);
	}
}

static void run_rounds(long count)
{
	while (count--) {
		for (int i = 0; i < 30000; i++)
			__asm__ volatile("");
		ROCREG_PROGRESS();
	}
}

static void play(const char *what, long count)
{
	if (streq(what, "libraries")) {
		while (count--)
			open_numbered("", count);
	} else if (streq(what, "tables")) {
		register_tables(count);
	} else if (streq(what, "threads") || streq(what, "sleepers")) {
		run_threads(count, streq(what, "sleepers"));
	} else if (streq(what, "processes")) {
		run_processes(count);
	} else if (streq(what, "calls")) {
		call((void *)count);
	} else if (streq(what, "rounds")) {
		run_rounds(count);
	} else if (streq(what, "work")) {
		((void (*)(void))dlsym(open_numbered("large-", count), "work"))();
	} else {
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
		puts("ready");
		fflush(stdout);
		getchar();
	}
}

int main(int argc, char **argv)
{
	register_tables(1);
	for (int i = 1; i + 1 < argc; i += 2)
		play(argv[i], strtol(argv[i + 1], NULL, 10));
	register_tables(1);
	return 0;
}
