/* Pieces of text that are not ours to modify, such as values in the environment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct span {
	const char *text;
	size_t length;
};

/* Null gives the empty span. */
struct span span_of(const char *text);

/* Drops surrounding white space, and the pair of quotes that environment files leave in. */
struct span span_trim(struct span span);

bool span_equals(struct span span, const char *text);

/* The position of `span` among space-separated `words`, in any case; or -1. */
int span_find_word(struct span span, const char *words);

/* Takes the next non-empty, trimmed item off `list`. Returns false when none is left. */
bool span_next_item(struct span *list, const char *separators, struct span *item);

/* Makes a C string. Returns false, having cut it short, if it does not fit. */
bool span_copy(struct span span, char *buffer, size_t size);
