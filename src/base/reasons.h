/*
 * The journal of decisions. The log prints them as they are made; rocreg doctor reads them from
 * the process's memory. Records are never moved or freed, so a reader need not stop the process.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/log.h"
#include "base/reason-list.h"

enum reason_code {
#define X(name, level, sentence) REASON_##name,
	REASON_LIST(X)
#undef X
	REASON_COUNT,
};

enum {
	REASON_TEXTS = 3,
	REASON_TEXT_MAX = 1024, /* longer ones are cut */
	REASON_SENTENCE_MAX = 4096,
	REASON_RECORDS_MAX = 1024, /* later ones are logged, but not kept */
};

/* The same code and texts again raise `count` and replace `number`. */
struct reason {
	struct reason *next;
	int64_t number;
	uint32_t count;
	uint16_t code;
	uint16_t texts_size;
	char texts[]; /* REASON_TEXTS strings, one after another */
};

/* The oldest record. */
extern struct reason *reasons;

/* Null texts are empty. A warning is logged only the first time. */
void reason_record(enum reason_code code, int64_t number, const char *text1, const char *text2,
		   const char *text3);

/* Text 1, 2 or 3 of a record. */
const char *reason_text(const struct reason *reason, int position);

/* These two need a code below REASON_COUNT. */
enum log_level reason_level(enum reason_code code);
void reason_describe(const struct reason *reason, char *sentence, size_t size);
