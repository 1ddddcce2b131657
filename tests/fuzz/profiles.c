#include "fuzz/profiles.h"

#include <math.h>

#include "report/flame.h"
#include "report/folded.h"
#include "report/page.h"

/* Nanoseconds or counts. Sums that are larger are cut down to this when they are written. */
#define EXACT_LIMIT 9e15

static bool is_near(double value, double expected, double rounding)
{
	return fabs(value - expected) <= rounding + expected * 1e-12;
}

static void check_page(const struct profile *profile, double total)
{
	g_autoptr(GString) page = flame_render(profile);
	g_autofree char *json =
		page_read_data(&(struct page){ .kind = "rocreg-sample" }, page->str, page->len);
	g_autoptr(profile_t) again = flame_parse(page->str, page->len, NULL);

	check(json && is_json(json, strlen(json)) && !strchr(json, '<'));
	check(again && again->clock == profile->clock);
	check(again->threads->len == profile->threads->len);
	check(total > EXACT_LIMIT * 1000 || is_near(profile_total_time(again), total,
						    profile->nodes->len + profile->threads->len));
}

static void check_folded(const struct profile *profile, double samples)
{
	g_autoptr(GString) folded = folded_render(profile);
	g_autoptr(profile_t) again = folded_parse(folded->str, folded->len, NULL);

	check(g_utf8_validate(folded->str, (gssize)folded->len, NULL));
	check(samples >= EXACT_LIMIT ||
	      (again && is_near(profile_total_time(again) / COUNT_PERIOD, samples, 1)));
}

void profile_check(const struct profile *profile)
{
	g_autoptr(profile_t) doubled = profile_new(profile->clock, profile->period);
	double total = profile_total_time(profile);
	FILE *nowhere = fopen("/dev/null", "we");

	check(nowhere && total >= 0 && profile_truncated_time(profile) <= total * (1 + 1e-12));
	profile_print_summary(profile, G_MAXUINT, nowhere);
	fclose(nowhere);
	profile_merge(doubled, profile);
	profile_merge(doubled, profile);
	check(is_near(profile_total_time(doubled), 2 * total, 0));
	check_page(profile, total);
	check_folded(profile, total / profile->period);
}
