/* The parsers and containers of src/base, called directly. */
#include <dlfcn.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/index.h"
#include "base/objects.h"
#include "base/pool.h"
#include "base/remote.h"
#include "base/symbols.h"
#include "base/tool-list.h"
#include "support/support.h"

static struct mapping parsed(const char *line)
{
	struct mapping mapping;

	assert_true(maps_parse_line((char *)text("%s", line), &mapping));
	return mapping;
}

static void maps_lines_are_parsed(UNUSED void **state)
{
	struct mapping mapping =
		parsed("7f00a000-7f00b000 r-xp 0001f000 fe:11 4242   /a b/c\\012.so (deleted)");

	assert_true(mapping.start == 0x7f00a000 && mapping.end == 0x7f00b000);
	assert_true(mapping.readable && !mapping.writable && mapping.executable && mapping.deleted);
	assert_true(mapping.offset == 0x1f000 && mapping.inode == 4242);
	assert_true(mapping.device == makedev(0xfe, 0x11));
	assert_string_equal(mapping.path, "/a b/c\n.so");
	assert_string_equal(parsed("1-2 rw-p 0 00:00 0 ").path, "");
	assert_string_equal(parsed("1-2 rw-p 0 00:00 0").path, "");
}

static void bad_maps_lines_are_refused(UNUSED void **state)
{
	static const char *const lines[] = {
		"",
		"1-",
		"1-2",
		"1-2 rw",
		"2-1 rw-p 0 0:0 0",
		"1-2 rw-p 0 0:0",
		"1-2 rw-p 0 0:0 1a",
		"1-10000000000000000 rw-p 0 0:0 0",
	};
	struct mapping mapping;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_false(maps_parse_line((char *)text("%s", lines[i]), &mapping));
}

static bool append_start(const struct mapping *mapping, void *starts)
{
	g_string_append_printf(starts, "%08lx\n", (unsigned long)mapping->start);
	return false;
}

static void a_walk_sees_every_line(UNUSED void **state)
{
	struct process *process = process_start("echo; read line");
	g_autoptr(GString) starts = g_string_new(NULL);

	process_read_line(process);
	assert_int_equal(maps_walk(process_pid(process), append_start, starts), 0);
	assert_string_equal(starts->str,
			    must_run("cut -d- -f1 /proc/%d/maps", process_pid(process)).out);
}

static void an_address_leads_to_its_file(UNUSED void **state)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	char *path = maps_path_at((const void *)an_address_leads_to_its_file);

	assert_string_equal(path, program);
	assert_null(maps_path_at(&path));
	pool_free(path);
}

static void symbols_agree_with_the_loader(UNUSED void **state)
{
	static const char *const names[] = { "g_strdup", "g_free", "g_rand_int", "g_list_append" };
	struct object_copy glib;
	struct symbols symbols;

	assert_true(objects_find(dlsym(RTLD_DEFAULT, "g_strdup"), &glib));
	assert_true(symbols_open(&symbols, &glib.info));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_ptr_equal(symbols_address(&symbols, symbols_find(&symbols, names[i])),
				 dlsym(RTLD_DEFAULT, names[i]));
	assert_null(symbols_find(&symbols, "malloc")); /* imported, not defined */
}

static void the_index_agrees_with_a_plain_array(UNUSED void **state)
{
	enum {
		NODES = 3000,
		KEYS = 1000
	};
	static struct index_node nodes[NODES];
	static struct index index;
	static bool present[NODES];
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int step = 0; step < 50000; step++) {
		int i = g_rand_int_range(random, 0, NODES);
		int found = 0;

		present[i] = !present[i];
		if (present[i])
			index_add(&index, &nodes[i], i % KEYS * 4096);
		else
			index_remove(&index, &nodes[i]);
		for (struct index_node *node = index_find(&index, i % KEYS * 4096); node;
		     node = index_next(node))
			found++;
		assert_int_equal(found, present[i % KEYS] + present[i % KEYS + KEYS] +
						present[i % KEYS + 2 * KEYS]);
	}
}

static bool append_item(const char *item, bool last_try, void *items)
{
	bool exists = g_str_has_suffix(item, ".so") && !strpbrk(item, " ,") && item[0] == 'l';

	if (last_try)
		g_string_append_printf(items, "%s|", item);
	return exists;
}

static void a_list_is_split_only_where_that_finds_a_library(UNUSED void **state)
{
	g_autoptr(GString) items = g_string_new(NULL);

	tool_list_walk(span_of("l1.so, l2.so typo.so:/my tools/x.so::"), append_item, items);
	assert_string_equal(items->str, "l1.so|l2.so|typo.so|/my tools/x.so|");
}

struct reader {
	int pid;
	struct anchor anchor;
};

static bool find_anchor(const struct mapping *mapping, void *data)
{
	struct reader *reader = data;

	return strstr(mapping->path, SHIM_NAME) &&
	       remote_find_anchor(reader->pid, mapping, &reader->anchor) == 0;
}

static void append_sentence(const struct reason *reason, void *story)
{
	char sentence[REASON_SENTENCE_MAX];

	reason_describe(reason, sentence, sizeof(sentence));
	g_string_append_printf(story, "%s\n", sentence);
}

static void another_process_reads_the_story_that_the_log_told(UNUSED void **state)
{
	struct process *player = process_start(
		"export LD_LIBRARY_PATH=$LIB ROCPROFILER_REGISTER_LOG_LEVEL=info; exec "
		"\"$FIXTURES/shim-player\" \"use $FIXTURES/libshim-runtime.so; register hip; pause\" 2>log");
	g_autoptr(GString) story = g_string_new(NULL);
	struct reader reader = { .pid = process_pid(player) };

	assert_string_equal(process_read_line(player), "hip: 1");
	assert_int_equal(maps_walk(reader.pid, find_anchor, &reader), 1);
	assert_int_equal(remote_walk_reasons(reader.pid, &reader.anchor, append_sentence, story),
			 0);
	assert_contains(story->str, "hip is kept for later");
	assert_string_equal(story->str, must_run("cut -d ' ' -f 3- log").out);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(maps_lines_are_parsed),
		TEST(bad_maps_lines_are_refused),
		TEST(a_walk_sees_every_line),
		TEST(an_address_leads_to_its_file),
		TEST(symbols_agree_with_the_loader),
		TEST(the_index_agrees_with_a_plain_array),
		TEST(a_list_is_split_only_where_that_finds_a_library),
		TEST(another_process_reads_the_story_that_the_log_told),
	};

	return RUN_TESTS(tests, argc, argv);
}
