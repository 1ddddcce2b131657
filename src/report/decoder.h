/* Decodes the records of one stream from memory. It trusts none of the bytes. */
#pragma once

#include <glib.h>

#include "report/records.h"

/* What the decoders of one recording share. */
struct decoder_context {
	uint64_t first_ticks;
	double ns_per_tick;
	GHashTable *functions; /* from decoder_functions_new() */
	const struct record_visitor *visitor;
	void *data;
};

struct decoder {
	const char *start, *at, *end;
	struct record record; /* after DECODED_RECORD */

	const struct decoder_context *context;
	uint64_t ticks;
	GArray *open_calls;
	GPtrArray *sites;
};

enum decoded {
	DECODED_RECORD,
	DECODED_SOME, /* a long run of calls: call again */
	DECODED_ALL,
	DECODED_DAMAGE,
};

GHashTable *decoder_functions_new(void);

void decoder_init(struct decoder *decoder, const struct decoder_context *context,
		  const struct record_process *process);
void decoder_clear(struct decoder *decoder);

/* Gives it the next part of the stream: whole records, aligned to 8. */
void decoder_feed(struct decoder *decoder, const char *bytes, size_t size);

/* Gives calls to the visitor until it meets a record, which it leaves to the caller. */
enum decoded decoder_step(struct decoder *decoder);

/* At the end of the stream, gives the visitor the calls that never ended. */
void decoder_finish(struct decoder *decoder);
