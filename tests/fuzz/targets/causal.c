/* A causal profile in any format. It can be analysed, and loses no count in another format. */
#include "causal/files.h"
#include "fuzz/fuzz.h"

static const char coz[] =
	"startup\ttime=1700000000123456789\tversion=1\tseed=7\tcommand=./a\tbinary=/a\tbuild=1f\n"
	"experiment\tselected=f<\xc3\xa9>\tspeedup=0.00\tduration=1000\tselected-samples=300\tall-samples=400\n"
	"latency-point\tname=request\tarrivals=11\tdepartures=10\tdifference=1\tin-flight=0.25\n"
	"experiment\tselected=f<\xc3\xa9>\tspeedup=0.35\tduration=800\n"
	"latency-point\tname=request\tarrivals=10\tdepartures=10\tdifference=2\n"
	"experiment\tselected=f<\xc3\xa9>\tspeedup=0.35\tduration=700\n"
	"throughput-point\tname=request\tdelta=10\n"
	"runtime\ttime=5000\tall-samples=900\tnote=one\n"
	"samples\tlocation=f<\xc3\xa9>\tcount=5\n";

static GPtrArray *parse_own(const char *bytes, size_t size)
{
	GPtrArray *profile = results_new();

	check(results_parse(profile, bytes, size, NULL));
	return profile;
}

void fuzz_seeds(void)
{
	g_autoptr(GPtrArray) profile = parse_own(coz, strlen(coz));
	g_autoptr(analysis_t) analysis = analysis_new(profile);
	g_autoptr(GString) json = results_render_json(profile, analysis);

	seed_add_literal(coz);
	seed_add(json->str, json->len);
	g_string_prepend(json,
			 "<script id=\"data\" type=\"application/json\" data-kind=\"causal\">");
	g_string_append(json, "</script>");
	seed_add(json->str, json->len);
}

/* Of all the whole numbers in it, and where they stand. */
static uint64_t digest(const GPtrArray *profile)
{
	uint64_t sum = 0;

	for (guint i = 0; i < profile->len; i++) {
		const struct run *run = profile->pdata[i];

		sum = sum * 31 + run->start + run->duration + run->seed + run->samples +
		      run->notes->len;
		for (guint j = 0; j < run->sample_counts->len; j++)
			sum = sum * 31 +
			      g_array_index(run->sample_counts, struct sample_count, j).count;
		for (guint j = 0; j < run->experiments->len; j++) {
			const struct experiment *one =
				&g_array_index(run->experiments, struct experiment, j);

			sum = sum * 31 + one->speedup + one->duration + one->samples +
			      one->selected_samples;
			for (guint k = 0; k < one->visits->len; k++)
				sum = sum * 31 +
				      g_array_index(one->visits, struct visits, k).count +
				      g_array_index(one->visits, struct visits, k).arrivals;
		}
	}
	return sum;
}

bool fuzz_one(const char *bytes, size_t size)
{
	g_autoptr(GPtrArray) profile = results_new();
	GError *error = NULL;

	if (!check_outcome(results_parse(profile, bytes, size, &error), &error))
		return false;

	g_autoptr(analysis_t) analysis = analysis_new(profile);
	FILE *nowhere = fopen("/dev/null", "we");
	check(nowhere);
	analysis_print(analysis, G_MAXUINT, nowhere);
	fclose(nowhere);

	g_autoptr(GString) json = results_render_json(profile, analysis);
	g_autoptr(GPtrArray) from_json = parse_own(json->str, json->len);
	check(is_json(json->str, json->len) && !strchr(json->str, '<'));
	check(digest(from_json) == digest(profile));

	g_autoptr(GString) lines = results_render_coz(profile);
	g_autoptr(GPtrArray) from_coz = parse_own(lines->str, lines->len);
	check(digest(from_coz) == digest(profile));
	return true;
}
