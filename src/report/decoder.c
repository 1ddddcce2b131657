#include "report/decoder.h"

#include <string.h>

#define WORDS_PER_STEP 65536
#define TIME_LIMIT 4e18

struct open_call {
	struct record_function *function;
	int64_t start;
};

static void function_free(void *data)
{
	struct record_function *function = data;

	g_free(function->runtime);
	g_free(function->name);
	g_free(function);
}

GHashTable *decoder_functions_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, function_free);
}

void decoder_init(struct decoder *decoder, const struct decoder_context *context,
		  const struct record_process *process)
{
	*decoder = (struct decoder){
		.record.process = process,
		.context = context,
		.open_calls = g_array_new(FALSE, FALSE, sizeof(struct open_call)),
		.sites = g_ptr_array_new(),
	};
}

void decoder_clear(struct decoder *decoder)
{
	g_clear_pointer(&decoder->open_calls, g_array_unref);
	g_clear_pointer(&decoder->sites, g_ptr_array_unref);
}

void decoder_feed(struct decoder *decoder, const char *bytes, size_t size)
{
	decoder->start = decoder->at = bytes;
	decoder->end = bytes + size;
}

static int64_t decoder_time(const struct decoder *decoder)
{
	const struct decoder_context *context = decoder->context;
	double ns = (double)(int64_t)(decoder->ticks - context->first_ticks) * context->ns_per_tick;

	return (int64_t)CLAMP(ns, 0, TIME_LIMIT);
}

static bool call_begin(struct decoder *decoder, uint32_t site)
{
	if (site >= decoder->sites->len || !decoder->sites->pdata[site])
		return false;

	struct open_call call = { decoder->sites->pdata[site], decoder_time(decoder) };
	g_array_append_val(decoder->open_calls, call);
	return true;
}

static bool call_end(struct decoder *decoder, enum call_outcome outcome)
{
	GArray *open_calls = decoder->open_calls;

	if (open_calls->len == 0)
		return false;

	struct open_call open = g_array_index(open_calls, struct open_call, open_calls->len - 1);
	int64_t end = outcome == CALL_UNFINISHED ? open.start : decoder_time(decoder);
	struct record_call call = {
		.function = open.function,
		.process = decoder->record.process,
		.tid = decoder->record.tid,
		.outcome = outcome,
		.start = open.start,
		.end = MAX(end, open.start),
	};

	g_array_set_size(open_calls, open_calls->len - 1);
	if (decoder->context->visitor->call)
		decoder->context->visitor->call(&call, decoder->context->data);
	return true;
}

void decoder_finish(struct decoder *decoder)
{
	while (call_end(decoder, CALL_UNFINISHED))
		;
}

static bool site_define(struct decoder *decoder)
{
	uint64_t site = record_get_number(&decoder->record);
	const char *label = record_get_text(&decoder->record, sizeof(site));
	const char *colon = label ? strchr(label, ':') : NULL;

	if (!colon || site >= SITE_LIMIT)
		return false;

	struct record_function *function = g_hash_table_lookup(decoder->context->functions, label);
	if (!function) {
		function = g_new0(struct record_function, 1);
		function->runtime = g_strndup(label, colon - label);
		function->name = g_strdup(colon + 1);
		g_hash_table_insert(decoder->context->functions, g_strdup(label), function);
	}
	if (site >= decoder->sites->len)
		g_ptr_array_set_size(decoder->sites, (int)site + 1);
	decoder->sites->pdata[site] = function;
	return true;
}

/* The record at `at`, if all of it lies before `end`. */
static const struct record_header *header_at(const char *at, const char *end)
{
	const struct record_header *header = (const void *)at;
	size_t left = end - at;

	if ((uintptr_t)at % 8 != 0 || left < sizeof(*header) ||
	    left - sizeof(*header) < RECORD_ALIGN((size_t)header->size))
		return NULL;
	return header;
}

static enum decoded record_take(struct decoder *decoder, const struct record_header *header)
{
	struct record *record = &decoder->record;

	record->type = header->word >> WORD_TYPE_SHIFT;
	record->time = decoder_time(decoder);
	record->payload = header + 1;
	record->size = header->size;

	switch (record->type) {
	case RECORD_TIME:
		return DECODED_SOME;
	case RECORD_SITE:
		return site_define(decoder) ? DECODED_SOME : DECODED_DAMAGE;
	case RECORD_CALL_LEFT:
		return call_end(decoder, CALL_LEFT) ? DECODED_SOME : DECODED_DAMAGE;
	case RECORD_THREAD:
		decoder_finish(decoder);
		record->tid = record_get_id(record);
		return DECODED_RECORD;
	default:
		return DECODED_RECORD;
	}
}

static enum decoded decode_record(struct decoder *decoder)
{
	const struct record_header *header = header_at(decoder->at, decoder->end);

	if (!header)
		return DECODED_DAMAGE;
	decoder->at += sizeof(*header) + RECORD_ALIGN((size_t)header->size);
	decoder->ticks = header->ticks;
	return record_take(decoder, header);
}

static enum decoded decode_repeat(struct decoder *decoder, ptrdiff_t distance)
{
	const char *at = decoder->at;
	const struct record_header *header =
		distance <= at - decoder->start ? header_at(at - distance, at) : NULL;

	decoder->at += sizeof(uint32_t);
	return header ? record_take(decoder, header) : DECODED_DAMAGE;
}

static enum decoded decode_word(struct decoder *decoder)
{
	uint32_t word;
	bool sound = true;

	if (decoder->end - decoder->at < (ptrdiff_t)sizeof(word))
		return decoder->at == decoder->end ? DECODED_ALL : DECODED_DAMAGE;
	memcpy(&word, decoder->at, sizeof(word));
	if (word & WORD_ENTER) {
		decoder->ticks += word >> WORD_ENTER_TICKS_SHIFT;
		sound = call_begin(decoder, (word >> WORD_ENTER_SITE_SHIFT) % SITE_LIMIT);
	} else if (word & WORD_LEAVE) {
		decoder->ticks += word >> WORD_LEAVE_TICKS_SHIFT;
		sound = call_end(decoder, CALL_RETURNED);
	} else if (word & WORD_REPEAT) {
		return decode_repeat(decoder, word >> WORD_REPEAT_BYTES_SHIFT);
	} else if (word != 0) {
		return decode_record(decoder);
	} else {
		sound = (uintptr_t)decoder->at % 8 != 0;
	}
	decoder->at += sizeof(word);
	return sound ? DECODED_SOME : DECODED_DAMAGE;
}

enum decoded decoder_step(struct decoder *decoder)
{
	enum decoded decoded = DECODED_SOME;

	for (int i = 0; i < WORDS_PER_STEP && decoded == DECODED_SOME; i++)
		decoded = decode_word(decoder);
	return decoded;
}
