/* Profiles as .coz, .json and .html. Each holds everything, so any can be read and added to. */
#pragma once

#include "causal/analysis.h"

/* A later release reads every earlier version. docs/causal.md describes the fields. */
#define RESULTS_VERSION 1
#define RESULTS_JSON_FORMAT "rocreg-causal"

/* Above any 64-bit count, also once that has been rounded. */
#define IN_FLIGHT_LIMIT 1e20

enum results_format {
	RESULTS_COZ,
	RESULTS_JSON,
	RESULTS_HTML,
};

/* In the order of the formats. The array ends with NULL. */
#define RESULTS_ENDINGS ".coz", ".json", ".html"
extern const char *const results_endings[];

/* Whether the bytes look like a causal profile in any format. */
bool results_recognise(const char *bytes, size_t size);

/* These add the runs that they find to `profile`. */
bool results_parse(GPtrArray *profile, const char *bytes, size_t size, GError **error);
bool results_load(GPtrArray *profile, const char *path, GError **error);

bool results_save(GPtrArray *profile, const struct analysis *analysis, const char *path,
		  enum results_format format, GError **error);

/* The formats, one by one. */
bool results_parse_coz(GPtrArray *profile, const char *bytes, size_t size, GError **error);
GString *results_render_coz(GPtrArray *profile);
bool results_parse_json(GPtrArray *profile, const char *bytes, size_t size, GError **error);
GString *results_render_json(GPtrArray *profile, const struct analysis *analysis);
