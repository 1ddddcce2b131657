#include "report/json-scan.h"

#define DEPTH_LIMIT 64
#define EXCERPT_SIZE 16
#define REPLACEMENT_CHARACTER 0xfffd

static bool fail(struct json_scan *scan)
{
	scan->failed = true;
	return false;
}

static bool exceed(struct json_scan *scan, const char *excess)
{
	scan->excess = excess;
	return fail(scan);
}

char *json_describe_fault(const struct json_scan *scan, const char *start)
{
	g_autofree char *excerpt = g_strndup(scan->at, MIN(scan->end - scan->at, EXCERPT_SIZE));

	if (scan->excess)
		return g_strdup_printf("has %s, at byte %td", scan->excess, scan->at - start);
	if (scan->at == scan->end)
		return g_strdup("is truncated");
	return g_strdup_printf("is damaged at byte %td, before '%s'", scan->at - start,
			       g_strdelimit(excerpt, "\r\n", '\0'));
}

/* The next byte after white space, or 0. */
static inline char peek(struct json_scan *scan)
{
	for (; scan->at < scan->end && !scan->failed; scan->at++) {
		char next = *scan->at;

		if (next != ' ' && next != '\n' && next != '\r' && next != '\t')
			return next;
	}
	return 0;
}

bool json_accept(struct json_scan *scan, char punctuation)
{
	if (peek(scan) != punctuation)
		return false;
	scan->at++;
	return true;
}

bool json_expect(struct json_scan *scan, char punctuation)
{
	return json_accept(scan, punctuation) || fail(scan);
}

bool json_next(struct json_scan *scan, char closing, bool *first)
{
	bool was_first = *first;

	*first = false;
	if (!was_first && json_accept(scan, ','))
		return true;
	return !json_accept(scan, closing) && (was_first ? !scan->failed : fail(scan));
}

bool json_is_done(struct json_scan *scan)
{
	peek(scan);
	return !scan->failed && (scan->at == scan->end || fail(scan));
}

/* The value of a \uXXXX at `at`, or -1. */
static int code_unit(const char *at, const char *end)
{
	int unit = 0;

	if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
		return -1;
	for (int i = 2; i < 6; i++) {
		if (!g_ascii_isxdigit(at[i]))
			return -1;
		unit = unit * 16 + g_ascii_xdigit_value(at[i]);
	}
	return unit;
}

/* Returns 0 for an escape that JSON does not have. */
static gunichar escape_read(struct json_scan *scan)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	int unit = code_unit(scan->at, scan->end);

	if (unit < 0) {
		const char *letter = scan->end - scan->at > 1 && scan->at[1]
					     ? strchr(letters, scan->at[1])
					     : NULL;

		scan->at += letter ? 2 : 0;
		return letter ? (gunichar)meanings[letter - letters] : 0;
	}
	scan->at += 6;

	int low = code_unit(scan->at, scan->end);
	if (unit >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
		scan->at += 6;
		return (gunichar)(0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff));
	}
	return unit != 0 && g_unichar_validate((gunichar)unit) ? (gunichar)unit
							       : REPLACEMENT_CHARACTER;
}

bool json_string(struct json_scan *scan, GString *text)
{
	if (!json_expect(scan, '"'))
		return false;
	if (text)
		text->len = 0;
	for (;;) {
		const char *start = scan->at, *at = start;

		while (at < scan->end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
			at++;
		scan->at = at;
		if (text)
			g_string_append_len(text, start, at - start);
		if (at < scan->end && *at == '"')
			break;

		gunichar character = at < scan->end && *at == '\\' ? escape_read(scan) : 0;
		if (!character)
			return fail(scan);
		if (text)
			g_string_append_unichar(text, character);
	}
	if (text)
		text->str[text->len] = '\0';
	scan->at++;
	return true;
}

static bool take_one_of(struct json_scan *scan, char first, char second)
{
	if (scan->at == scan->end || (*scan->at != first && *scan->at != second))
		return false;
	scan->at++;
	return true;
}

/* Returns how many there were. `*value` wraps around if they are too many. */
static ptrdiff_t take_digits(struct json_scan *scan, uint64_t *value)
{
	const char *start = scan->at, *at = start;
	uint64_t sum = 0;

	for (; at < scan->end && *at >= '0' && *at <= '9'; at++)
		sum = sum * 10 + (uint64_t)(*at - '0');
	*value = sum;
	scan->at = at;
	return at - start;
}

/* Sets `*thousandths` to -1 unless the number is as plain as those that we write. */
static bool number_read(struct json_scan *scan, int64_t *thousandths)
{
	static const uint64_t fraction_scale[] = { 0, 100, 10, 1 };
	bool plain = !take_one_of(scan, '-', '-');
	const char *start = scan->at;
	uint64_t whole, fraction = 0, exponent;
	ptrdiff_t digits = take_digits(scan, &whole), decimals = 0;

	if (digits == 0 || (digits > 1 && *start == '0'))
		return fail(scan);
	if (take_one_of(scan, '.', '.') && (decimals = take_digits(scan, &fraction)) == 0)
		return fail(scan);
	if (take_one_of(scan, 'e', 'E')) {
		plain = false;
		take_one_of(scan, '+', '-');
		if (take_digits(scan, &exponent) == 0)
			return fail(scan);
	}
	*thousandths =
		plain && digits <= 16 && whole < JSON_THOUSANDTHS_LIMIT / 1000 && decimals <= 3
			? (int64_t)(whole * 1000 + fraction * fraction_scale[decimals])
			: -1;
	return true;
}

bool json_thousandths(struct json_scan *scan, int64_t *value)
{
	if (!peek(scan))
		return fail(scan);

	const char *start = scan->at;
	if (!number_read(scan, value))
		return false;
	if (*value >= 0)
		return true;

	g_autofree char *text = g_strndup(start, scan->at - start);
	double number = g_ascii_strtod(text, NULL);
	if (number < 0)
		return fail(scan);
	if (number * 1000 > (double)JSON_THOUSANDTHS_LIMIT)
		return exceed(scan, "a number over 9e15");
	*value = (int64_t)(number * 1000 + 0.5);
	return true;
}

bool json_number(struct json_scan *scan, double *value, int64_t *whole)
{
	const char *start = peek(scan) ? scan->at : NULL;

	if (!start || !number_read(scan, whole))
		return fail(scan);

	g_autofree char *text = g_strndup(start, scan->at - start);

	*value = g_ascii_strtod(text, NULL);
	/* Some tools write 1000 back as 1000.0 or 1e3. */
	if (!g_ascii_string_to_signed(text, 10, 0, INT64_MAX, whole, NULL))
		*whole = *value >= 0 && *value < 0x1p63 && (double)(int64_t)*value == *value
				 ? (int64_t)*value
				 : -1;
	return true;
}

static bool scalar_skip(struct json_scan *scan)
{
	static const char *const words[] = { "true", "false", "null" };
	int64_t unused;

	if (peek(scan) == '"')
		return json_string(scan, NULL);
	if (scan->failed)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (json_accept_bytes(scan, words[i], strlen(words[i])))
			return true;
	}
	return number_read(scan, &unused);
}

bool json_skip(struct json_scan *scan)
{
	char closings[DEPTH_LIMIT];
	int depth = 0;

	do {
		char next = peek(scan);
		bool first = next == '{' || next == '[';

		if (first && depth == DEPTH_LIMIT)
			return exceed(scan, "values that are nested over " G_STRINGIFY(
						    DEPTH_LIMIT) " deep");
		if (first) {
			closings[depth++] = next == '{' ? '}' : ']';
			scan->at++;
		} else {
			scalar_skip(scan);
		}
		while (depth > 0 && !json_next(scan, closings[depth - 1], &first))
			depth--;
		if (depth > 0 && closings[depth - 1] == '}' && json_string(scan, NULL))
			json_expect(scan, ':');
	} while (depth > 0);
	return !scan->failed;
}
