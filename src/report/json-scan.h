/*
 * Steps through JSON in place. A trace can be gigabytes long, and a parser that builds a tree would
 * need many times that. After a fault every call fails, and `at` stays where it was found.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* As nanoseconds, 285 years. */
#define JSON_THOUSANDTHS_LIMIT INT64_C(9000000000000000000)

struct json_scan {
	const char *at, *end;
	bool failed;
	const char *excess; /* null, or the limit that has made it fail, in words */
};

/* Why a scan that began at `start` has failed, such as "is truncated"; to be freed. */
char *json_describe_fault(const struct json_scan *scan, const char *start);

/* Takes that punctuation if it comes next. */
bool json_accept(struct json_scan *scan, char punctuation);
bool json_expect(struct json_scan *scan, char punctuation);

/* Takes exactly these bytes if they come next, with no white space before them. */
static inline bool json_accept_bytes(struct json_scan *scan, const char *bytes, size_t size)
{
	if (scan->failed || (size_t)(scan->end - scan->at) < size ||
	    memcmp(scan->at, bytes, size) != 0)
		return false;
	scan->at += size;
	return true;
}

/* For `for (bool first = true; json_next(scan, ']', &first);)` after an opening bracket. */
bool json_next(struct json_scan *scan, char closing, bool *first);

/* Reads a string, into `text` unless that is NULL. */
bool json_string(struct json_scan *scan, GString *text);

/* Reads a number that is not negative, and gives it in thousandths. */
bool json_thousandths(struct json_scan *scan, int64_t *value);

/* Reads any number. `*whole` is the same, exactly, if it is one from 0 to INT64_MAX; else -1. */
bool json_number(struct json_scan *scan, double *value, int64_t *whole);

/* Checks and passes over any value. */
bool json_skip(struct json_scan *scan);

/* Whether only white space is left. */
bool json_is_done(struct json_scan *scan);
