/* The ranking, for a terminal. */
#include <math.h>

#include "base/macro.h"
#include "causal/analysis.h"
#include "report/table.h"
#include "report/text.h"

#define TABLES_SHOWN 4
#define PATH_WIDTH 60

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "pays", "unclear", "no gain", "hurts" };

	return names[verdict];
}

static void heading_print(const struct ranking *ranking, FILE *file)
{
	g_autofree char *baseline = text_duration(ranking->baseline);

	if (streq(ranking->point, END_TO_END_POINT))
		fprintf(file, "\nRun time: %s", baseline);
	else if (ranking->is_latency)
		fprintf(file, "\nLatency of \"%s\": %s", ranking->point, baseline);
	else
		fprintf(file, "\nTime per \"%s\": %s", ranking->point, baseline);
	fprintf(file, ", from %u experiments. It would fall by:\n", ranking->experiments);
}

/* The table cuts long names at the end, which is the part of FILE:LINE that matters. */
static void name_add(struct table *table, const char *name)
{
	const char *tail = name;

	while (*name == '/' && strlen(tail) > PATH_WIDTH && strchr(tail + 1, '/'))
		tail = strchr(tail + 1, '/');
	table_add(table, "%s%s", tail == name ? "" : "...", tail);
}

static void ranking_print(const struct ranking *ranking, unsigned int rows, FILE *file)
{
	g_autofree char *gain = g_strdup_printf(">if %d%% faster", ranking->reference);
	g_autoptr(table_t) table = table_new(gain, ">+/-", "verdict", "at best", "code", NULL);

	for (guint i = 0; i < MIN(rows, ranking->curves->len); i++) {
		const struct curve *curve = ranking->curves->pdata[i];

		table_add(table, "%.1f%%", curve->at_reference.gain);
		if (isnan(curve->at_reference.error))
			table_add(table, "?");
		else
			table_add(table, "%.1f", curve->at_reference.error);
		table_add(table, "%s", verdict_name(curve->verdict));
		if (curve->verdict == VERDICT_PAYS)
			table_add(table, "%.0f%% if %d%% faster", curve->best.gain,
				  curve->best.speedup);
		else
			table_add(table, "-");
		name_add(table, curve->selected);
	}
	heading_print(ranking, file);
	table_print(table, file);
	if (ranking->curves->len > rows)
		fprintf(file, "(%u more candidates are in the file)\n",
			ranking->curves->len - rows);
}

void analysis_print(const struct analysis *analysis, unsigned int rows, FILE *file)
{
	for (guint i = 0; i < MIN(analysis->rankings->len, TABLES_SHOWN); i++)
		ranking_print(analysis->rankings->pdata[i], rows, file);
	if (analysis->rankings->len > TABLES_SHOWN)
		fprintf(file, "(%u more rankings are in the file)\n",
			analysis->rankings->len - TABLES_SHOWN);
}
