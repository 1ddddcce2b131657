/* A thread's records begin in a page of a shared file, and move when that is full. */
#include <pthread.h>

#include "agent/format.h"
#include "agent/free-list.h"
#include "trace/events.h"

#define WORDS_IN_PAGE ((int)(SMALL_STREAM_SIZE / sizeof(uint32_t)))

static void records_keep(const char *steps)
{
	run("rm -rf kept; " TRACE "-o /dev/full " CALL_TABLES "%s; mv \"$TMPDIR\"/rocreg-* kept",
	    steps);
}

static long calls_kept(void)
{
	return summary_count(must_run(REPORT "kept").err, "hipMalloc");
}

static long number_from(const char *command)
{
	return strtol(must_run("%s", command).out, NULL, 10);
}

static void threads_that_say_little_take_a_page_each(UNUSED void **state)
{
	records_keep("threads=10");
	assert_int_equal(calls_kept(), 80);
	assert_int_equal(number_from("ls kept | wc -l"), 2);
	assert_in_range(number_from("cat kept/*" SMALL_STREAMS_SUFFIX " | wc -c"),
			SMALL_STREAM_SIZE, 8 * SMALL_STREAM_SIZE);
}

/* Each thread is a process's only one, so that every count meets a fresh page. */
static void no_record_is_lost_or_doubled_wherever_the_page_ends(UNUSED void **state)
{
	g_autoptr(GString) steps = g_string_new(NULL);
	size_t calls = 0, rounds = 0;

	for (int count = WORDS_IN_PAGE / 2 - 100; count < WORDS_IN_PAGE / 2; count++, rounds++) {
		g_string_append_printf(
			steps, "fork mark=again malloc=%d mark=again mark=other mark=again end ",
			count);
		calls += count;
	}
	must_run(TRACE CALL_TABLES "%s", steps->str);

	struct events events = events_load("trace.json");
	assert_int_equal(events_count(events, 'X', "hipMalloc"), calls);
	assert_int_equal(events_count(events, 'i', "again"), 3 * rounds);
	assert_int_equal(events_count(events, 'i', "other"), rounds);
}

static void a_message_may_be_longer_than_the_page(UNUSED void **state)
{
	g_autofree char *message = g_strnfill(3 * SMALL_STREAM_SIZE, 'm');

	must_run(TRACE CALL_TABLES "mark=%s malloc", message);
	events_only(events_load("trace.json"), 'i', message);
}

static void a_death_during_the_move_leaves_the_page(UNUSED void **state)
{
	records_keep("malloc=1000");
	assert_int_equal(calls_kept(), 1000);

	/* Its blocks were reserved, and nothing had been copied yet. */
	must_run("truncate -s 0 kept/*" STREAM_SUFFIX " && truncate -s %zu kept/*" STREAM_SUFFIX,
		 STREAM_MAPPED_SIZE);
	assert_in_range(calls_kept(), 1, WORDS_IN_PAGE / 2);
}

static void a_damaged_page_gets_one_line(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "truncate -s 1000 kept/*.streams", "truncated" },
		{ "printf junk | dd of=$(ls kept/*.streams) conv=notrunc", "is not a stream" },
		{ "printf '\\20' | dd of=$(ls kept/*.streams) bs=1 seek=9 conv=notrunc",
		  "damaged in its header" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		records_keep("malloc");
		assert_refused(run("%s 2>/dev/null; " REPORT "kept", cases[i][0]), 1, cases[i][1]);
	}
}

struct item {
	struct free_node node;
	long uses; /* by whoever has taken it, without a lock */
};

enum {
	ITEMS = 3,
	TAKERS = 4,
	TAKES = 100000
};

static void *take_and_put(void *list)
{
	for (int taken = 0; taken < TAKES;) {
		struct item *item = (struct item *)free_list_take(list);

		if (!item)
			continue;
		item->uses++;
		taken++;
		free_list_put(list, &item->node);
	}
	return NULL;
}

static void the_state_of_an_ended_thread_goes_to_one_new_thread(UNUSED void **state)
{
	static struct item items[ITEMS];
	struct free_list list = { 0 };
	pthread_t takers[TAKERS];
	long uses = 0;

	for (int i = 0; i < ITEMS; i++)
		free_list_put(&list, &items[i].node);
	for (int i = 0; i < TAKERS; i++)
		assert_int_equal(pthread_create(&takers[i], NULL, take_and_put, &list), 0);
	for (int i = 0; i < TAKERS; i++)
		pthread_join(takers[i], NULL);
	for (int i = 0; i < ITEMS; i++)
		uses += ((struct item *)free_list_take(&list))->uses;
	assert_null(free_list_take(&list));
	assert_int_equal(uses, TAKERS * TAKES);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(threads_that_say_little_take_a_page_each),
		TEST(no_record_is_lost_or_doubled_wherever_the_page_ends),
		TEST(a_message_may_be_longer_than_the_page),
		TEST(a_death_during_the_move_leaves_the_page),
		TEST(a_damaged_page_gets_one_line),
		TEST(the_state_of_an_ended_thread_goes_to_one_new_thread),
	};

	return RUN_TESTS(tests, argc, argv);
}
