#include "base/reasons.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/guard.h"
#include "base/macro.h"
#include "base/pool.h"

static const unsigned char levels[] = {
#define X(name, level, sentence) LOG_LEVEL_##level,
	REASON_LIST(X)
#undef X
};

/* One string, so that the loader has nothing to relocate. */
#define X(name, level, sentence) sentence "\0"
static const char sentences[] = REASON_LIST(X);
#undef X

struct reason *reasons;

static const char *nth_string(const char *strings, int skipped)
{
	while (skipped-- > 0)
		strings += strlen(strings) + 1;
	return strings;
}

const char *reason_text(const struct reason *reason, int position)
{
	return nth_string(reason->texts, position - 1);
}

enum log_level reason_level(enum reason_code code)
{
	return levels[code];
}

static COLD void describe(enum reason_code code, int64_t number, const char *const *texts,
			  char *sentence, size_t size)
{
	char *last = sentence + size - 1;
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRId64, number);
	for (const char *at = nth_string(sentences, code); *at; at++) {
		const char literal[] = { *at, '\0' };
		const char *part = literal;

		if (*at == '%')
			part = *++at == 'n' ? digits : texts[*at - '1'];
		/* A control character in a file name must not forge a line or steer a terminal. */
		for (size_t i = 0; part[i] && i < REASON_TEXT_MAX && sentence < last; i++)
			*sentence++ = (char)((unsigned char)part[i] < ' ' ? '?' : part[i]);
	}
	*sentence = '\0';
}

void reason_describe(const struct reason *reason, char *sentence, size_t size)
{
	const char *const texts[] = { reason_text(reason, 1), reason_text(reason, 2),
				      reason_text(reason, 3) };

	describe(reason->code, reason->number, texts, sentence, size);
}

/* Plain loops: binding libc's string functions would cost an idle start more than they save. */
static bool has_texts(const struct reason *reason, const char *const *texts)
{
	const char *kept = reason->texts;

	for (int i = 0; i < REASON_TEXTS; i++) {
		size_t same = 0;

		while (kept[same] && kept[same] == texts[i][same])
			same++;
		if (kept[same] || (texts[i][same] && same < REASON_TEXT_MAX))
			return false;
		kept += same + 1;
	}
	return true;
}

static struct reason *reason_new(enum reason_code code, const char *const *texts)
{
	size_t lengths[REASON_TEXTS];
	struct reason *reason;
	size_t size = 0;

	for (int i = 0; i < REASON_TEXTS; i++) {
		lengths[i] = strlen(texts[i]);
		if (lengths[i] > REASON_TEXT_MAX)
			lengths[i] = REASON_TEXT_MAX;
		size += lengths[i] + 1;
	}
	reason = pool_alloc(sizeof(*reason) + size);
	if (!reason)
		return NULL;
	reason->code = (uint16_t)code;
	for (int i = 0; i < REASON_TEXTS; i++) {
		memcpy(reason->texts + reason->texts_size, texts[i], lengths[i]);
		reason->texts_size = (uint16_t)(reason->texts_size + lengths[i] + 1);
	}
	return reason;
}

/* Returns whether the journal had it already. */
static bool keep(enum reason_code code, int64_t number, const char *const *texts)
{
	struct reason **link = &reasons;
	struct reason *reason;
	size_t kept = 0;
	bool known;

	guard_lock();
	for (; *link && ((*link)->code != code || !has_texts(*link, texts)); link = &(*link)->next)
		kept++;
	known = *link != NULL;
	reason = known || kept == REASON_RECORDS_MAX ? *link : reason_new(code, texts);
	if (reason) {
		reason->number = number;
		reason->count += reason->count < UINT32_MAX;
		__atomic_store_n(link, reason, __ATOMIC_RELEASE);
	}
	guard_unlock();
	return known;
}

static COLD NOINLINE void log_reason(enum reason_code code, int64_t number,
				     const char *const *texts)
{
	char sentence[REASON_SENTENCE_MAX];

	describe(code, number, texts, sentence, sizeof(sentence));
	log_write(levels[code], sentence);
}

void reason_record(enum reason_code code, int64_t number, const char *text1, const char *text2,
		   const char *text3)
{
	const char *const texts[] = { text1 ? text1 : "", text2 ? text2 : "", text3 ? text3 : "" };
	bool known = keep(code, number, texts);

	if (log_is_enabled(levels[code]) && (!known || levels[code] > LOG_LEVEL_WARNING))
		log_reason(code, number, texts);
}
