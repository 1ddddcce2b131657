/*
 * A folder of raw records, read as a trace and as samples. The input is a struct head and records,
 * which go into two streams, and a small one if they fit, so that there is something to merge.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "agent/sample-format.h"
#include "elf/debuginfo.h"
#include "fuzz/profiles.h"
#include "fuzz/traces.h"
#include "report/profile-records.h"

#define FOLDER "records"

struct head {
	struct session_header session;
	struct stream_header stream;
};

/* Records name any file, and none is to be opened. */
struct debuginfo *__wrap_debuginfo_open(const char *path, const uint8_t *id, size_t id_size,
					GError **error);
struct debuginfo *__wrap_debuginfo_open(const char *path, UNUSED const uint8_t *id,
					UNUSED size_t id_size, GError **error)
{
	(void)error_set(error, "%s is left alone", path);
	return NULL;
}

static void put_words(GString *seed, uint32_t first, uint32_t second)
{
	const uint32_t words[] = { first, second };

	g_string_append_len(seed, (const char *)words, sizeof(words));
}

/* The payload is `size` bytes and then the text, unless that is null. */
static void put(GString *seed, uint32_t type, const void *bytes, size_t size, const char *text)
{
	size_t text_size = text ? strlen(text) + 1 : 0;
	const struct record_header header = { type << WORD_TYPE_SHIFT, (uint32_t)(size + text_size),
					      100 * seed->len };

	g_string_append_len(seed, (const char *)&header, sizeof(header));
	g_string_append_len(seed, bytes, (gssize)size);
	g_string_append_len(seed, text, (gssize)text_size);
	while (seed->len % 8)
		g_string_append_c(seed, '\0');
}

static void put_number(GString *seed, uint32_t type, uint64_t number, const char *text)
{
	put(seed, type, &number, sizeof(number), text);
}

static void put_calls(GString *seed)
{
	const uint32_t enter =
		9 << WORD_ENTER_TICKS_SHIFT | 3 << WORD_ENTER_SITE_SHIFT | WORD_ENTER;

	put_number(seed, RECORD_SITE, 3, "hip:hipMalloc");
	put_words(seed, enter, 50 << WORD_LEAVE_TICKS_SHIFT | WORD_LEAVE);
	put_words(seed, enter, enter);
	put(seed, RECORD_CALL_LEFT, "", 0, NULL);
	put(seed, RECORD_THREAD_LABEL, "", 0, "label");
	put(seed, RECORD_RANGE_PUSH, "", 0, "outer");
	put_words(seed, 24 << WORD_REPEAT_BYTES_SHIFT | WORD_REPEAT, 0);
	put(seed, RECORD_RANGE_PUSH_PAUSED, "", 0, NULL);
	put(seed, RECORD_RANGE_POP, "", 0, NULL);
	put(seed, RECORD_RANGE_POP, "", 0, NULL);
	put(seed, RECORD_MARK, "", 0, "\"\xff");
	put_number(seed, RECORD_RANGE_START, 1, "span");
	put_number(seed, RECORD_RANGE_STOP, 1, NULL);
}

static void put_samples(GString *seed)
{
	const struct module_record module = { .id = 1, .build_id_size = 20 };
	const uint64_t frame = UINT64_C(1) << FRAME_ADDRESS_BITS | 0x1234;

	put(seed, RECORD_SAMPLE_MODULE, &module, sizeof(module), "/lib/a.so");
	put(seed, RECORD_SAMPLE_STACK, (uint64_t[]){ 1000000, 0, frame, 0x99 }, 32, NULL);
	put(seed, RECORD_SAMPLE_STACK, (uint64_t[]){ 2000000, 2, frame }, 24, NULL);
	put(seed, RECORD_SAMPLE_STACK, (uint64_t[]){ 1000000, UINT64_C(1) << 32 | 1 }, 16, NULL);
}

void fuzz_seeds(void)
{
	struct head head = {
		.session = { .version = RECORDING_VERSION,
			     .tick_source = TICKS_TSC,
			     .origin_ns = 1798883731762661751,
			     .last = { 3000000, 1000000 } },
		.stream = { .pid = 7, .rank = 1, .has_calls = 1, .program = "program" },
	};

	memcpy(head.session.magic, SESSION_MAGIC, MAGIC_SIZE);
	memcpy(head.stream.magic, STREAM_MAGIC, MAGIC_SIZE);
	for (int is_trace = 0; is_trace < 2; is_trace++) {
		g_autoptr(GString) seed = g_string_new_len((const char *)&head, sizeof(head));

		put_number(seed, RECORD_THREAD, 8, NULL);
		put_number(seed, RECORD_THREAD_PARENT, 7, NULL);
		put_number(seed, RECORD_THREAD_NAME, 8, "worker");
		(is_trace ? put_calls : put_samples)(seed);
		seed_add(seed->str, seed->len);
	}
}

static void stream_write(const char *path, struct stream_header header, const char *records,
			 size_t size)
{
	size_t flushed = MIN(header.flushed, size);

	header.position = size;
	unlink(path);
	file_write_at(path, 0, &header, sizeof(header));
	file_write_at(path, STREAM_MAPPED_SIZE - 1, "", 1);
	file_write_at(path, sizeof(header), records + flushed, size - flushed);
	file_write_at(path, STREAM_MAPPED_SIZE, records, flushed);
}

/* After a page that was never used. */
static void small_stream_write(const char *path, struct stream_header header, const char *records,
			       size_t size)
{
	unlink(path);
	if (size > SMALL_STREAM_SIZE - sizeof(header))
		return;
	header.position += size;
	file_write_at(path, 2 * SMALL_STREAM_SIZE - 1, "", 1);
	file_write_at(path, SMALL_STREAM_SIZE, &header, sizeof(header));
	file_write_at(path, SMALL_STREAM_SIZE + sizeof(header), records, size);
}

static void read_as_samples(void)
{
	g_autoptr(recording_t) recording = recording_open(FOLDER, NULL);
	g_autoptr(frame_names_t) names = frame_names_new(false, 0);
	struct profile_source source = { .names = names, .period = 1000000 };
	GError *error = NULL;

	if (!recording || !recording_scan(recording, NULL))
		return;

	g_autoptr(profile_t) profile = profile_from_recording(&source, recording, &error);
	if (check_outcome(profile != NULL, &error))
		profile_check(profile);
}

bool fuzz_one(const char *bytes, size_t size)
{
	struct head head;

	if (size < sizeof(head))
		return false;
	memcpy(&head, bytes, sizeof(head));
	bytes += sizeof(head);
	size -= sizeof(head);

	mkdir(FOLDER, 0700);
	file_write_at(FOLDER "/" SESSION_FILE, 0, &head.session, sizeof(head.session));
	file_write_at(FOLDER "/" SESSION_FILE, SESSION_FILE_SIZE - 1, "", 1);
	stream_write(FOLDER "/a" STREAM_SUFFIX, head.stream, bytes, size);
	head.stream.flushed = 0;
	small_stream_write(FOLDER "/c" SMALL_STREAMS_SUFFIX, head.stream, bytes, size);
	head.stream.flushed = size;
	stream_write(FOLDER "/b" STREAM_SUFFIX, head.stream, bytes, size);

	read_as_samples();
	return traces_merge_soundly((const char *[]){ FOLDER, NULL });
}
