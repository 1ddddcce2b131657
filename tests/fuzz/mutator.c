/* Runs a target as a test: on its seeds, and on the same mutations of them every time. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "support/support.h"

#define ROUNDS 3000
#define PIECE_LIMIT 32

static GPtrArray *seeds;

void seed_add(const void *bytes, size_t size)
{
	g_ptr_array_add(seeds, g_bytes_new(bytes, size));
}

void check_fail(const char *condition, const char *file, int line)
{
	print_error("failed: %s\n", condition);
	_fail(file, line);
	abort();
}

static size_t below(GRand *random, size_t limit)
{
	return (size_t)g_rand_int_range(random, 0, (gint32)limit);
}

static void mutate(GString *input, GRand *random)
{
	static const char *const words[] = {
		"0",  "9999999999", "1e300", "-",  ".", " ",    "\n",
		"\"", "\\",         "[",     "\t", ",", "\xff", "\xff\xff\xff\x7f"
	};
	size_t at = below(random, input->len), from = below(random, input->len);
	size_t length = 1 + below(random, MIN(input->len - from, PIECE_LIMIT));

	switch (below(random, 8)) {
	case 0:
		g_string_truncate(input, at);
		break;
	case 1:
		g_string_erase(input, (gssize)from, (gssize)length);
		break;
	case 2:
		g_string_insert_len(input, (gssize)at, input->str + from, (gssize)length);
		break;
	case 3:
		g_string_insert(input, (gssize)at, words[below(random, ARRAY_SIZE(words))]);
		break;
	case 4:
		g_string_overwrite(input, at, words[below(random, ARRAY_SIZE(words))]);
		break;
	case 5:
		input->str[at] = input->str[from];
		break;
	default:
		input->str[at] = (char)g_rand_int(random);
	}
}

static bool try_mutated(GBytes *seed, GRand *random, size_t changes)
{
	g_autoptr(GString) input =
		g_string_new_len(g_bytes_get_data(seed, NULL), (gssize)g_bytes_get_size(seed));

	for (; changes > 0 && input->len > 0; changes--)
		mutate(input, random);

	g_autofree char *exact = bytes_copy(input->str, input->len);
	return fuzz_one(exact, input->len);
}

static void mutated_seeds_keep_the_properties(UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int accepted = 0;

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	fuzz_seeds();
	for (guint i = 0; i < seeds->len; i++)
		assert_true(try_mutated(seeds->pdata[i], random, 0));
	for (int round = 0; round < ROUNDS; round++)
		accepted += try_mutated(seeds->pdata[below(random, seeds->len)], random,
					1 + below(random, 3));
	/* Or else the mutations have reached only one side of the parser. */
	assert_in_range(accepted, ROUNDS / 100, ROUNDS - ROUNDS / 100);
	g_ptr_array_unref(seeds);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(mutated_seeds_keep_the_properties),
	};

	return RUN_TESTS(tests, argc, argv);
}
