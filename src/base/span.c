#include "base/span.h"

#include <string.h>

/* The ctype functions follow the host's locale, where 'I' may not be the capital of 'i'. */
static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static int lower_case(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

struct span span_of(const char *text)
{
	return (struct span){ text ? text : "", text ? strlen(text) : 0 };
}

static struct span trim_space(struct span span)
{
	while (span.length && is_space(span.text[0])) {
		span.text++;
		span.length--;
	}
	while (span.length && is_space(span.text[span.length - 1]))
		span.length--;
	return span;
}

struct span span_trim(struct span span)
{
	span = trim_space(span);
	if (span.length < 2 || (span.text[0] != '"' && span.text[0] != '\''))
		return span;
	/* In "a":"b" the quotes belong to the items. */
	if (memchr(span.text + 1, span.text[0], span.length - 1) != span.text + span.length - 1)
		return span;
	return trim_space((struct span){ span.text + 1, span.length - 2 });
}

bool span_equals(struct span span, const char *text)
{
	return strlen(text) == span.length && memcmp(span.text, text, span.length) == 0;
}

int span_find_word(struct span span, const char *words)
{
	struct span list = span_of(words);
	struct span word;

	for (int position = 0; span_next_item(&list, " ", &word); position++) {
		size_t same = 0;

		if (word.length != span.length)
			continue;
		while (same < word.length && lower_case(span.text[same]) == word.text[same])
			same++;
		if (same == word.length)
			return position;
	}
	return -1;
}

static bool is_separator(char c, const char *separators)
{
	while (*separators && *separators != c)
		separators++;
	return *separators != '\0';
}

bool span_next_item(struct span *list, const char *separators, struct span *item)
{
	while (list->length) {
		size_t length = 0;

		while (length < list->length && !is_separator(list->text[length], separators))
			length++;
		*item = span_trim((struct span){ list->text, length });
		length += length < list->length;
		list->text += length;
		list->length -= length;
		if (item->length)
			return true;
	}
	return false;
}

bool span_copy(struct span span, char *buffer, size_t size)
{
	size_t length = span.length < size ? span.length : size - 1;

	if (length)
		memcpy(buffer, span.text, length);
	buffer[length] = '\0';
	return length == span.length;
}
