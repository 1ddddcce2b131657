#include "cli/doctor/phrase.h"

#include "elf/intern.h"

const char *phrase_take(char *text)
{
	const char *kept = intern(text);

	g_free(text);
	return kept;
}

const char *phrase(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return phrase_take(text);
}

const char *phrase_of_span(struct span span)
{
	return phrase("%.*s", (int)span.length, span.length ? span.text : "");
}

const char *phrase_append(const char *list, const char *item)
{
	return list ? phrase("%s, %s", list, item) : intern(item);
}

bool phrase_list_has(const char *list, const char *item)
{
	return list && strstr(phrase(", %s,", list), phrase(", %s,", item));
}

const char *phrase_of_reason(const struct reason *reason)
{
	char sentence[REASON_SENTENCE_MAX];

	reason_describe(reason, sentence, sizeof(sentence));
	return intern(sentence);
}

const char *phrase_as_logged(enum reason_code code, const char *text1, const char *text2,
			     const char *text3)
{
	const struct reason head = { .code = (uint16_t)code };
	const char *const texts[REASON_TEXTS] = { text1, text2, text3 };
	g_autoptr(GByteArray) record = g_byte_array_new();

	g_byte_array_append(record, (const guint8 *)&head, offsetof(struct reason, texts));
	for (int i = 0; i < REASON_TEXTS; i++)
		g_byte_array_append(record, (const guint8 *)texts[i], (guint)strlen(texts[i]) + 1);
	return phrase_of_reason((const void *)record->data);
}
