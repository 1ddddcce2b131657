/* The page of curves, in a browser. */
#include "result.h"
#include "support/browser.h"

#define HOSTILE "</script><img src=x onerror=\"throw 1\">&amp;"
#define ALL "const all = (css, root = document) => [...root.querySelectorAll(css)];"

static void page_save(GPtrArray *profile)
{
	g_autoptr(analysis_t) analysis = analysis_new(profile);

	assert_true(results_save(profile, analysis, "p.html", RESULTS_HTML, NULL));
}

static void page_make(void)
{
	g_autoptr(GPtrArray) profile = results_new();
	struct run *run = results_add_run(profile);

	run->command = results_string(HOSTILE);
	run_add_note(run, "%s", HOSTILE);
	for (int i = 0; i < 8; i++) {
		int speedup = i / 2 * 25;
		struct visits request = { results_string("request"), true, 10, 10, 2 };

		made_up(run, HOSTILE, speedup, 1e6 + 4e3 * (i % 2));
		g_array_append_val(made_up(run, "solve", speedup,
					   1e4 * (100 - MIN(speedup, 30)) + 2e4 * (i % 2))
					   ->visits,
				   request);
	}
	page_save(profile);
}

static void curves_are_drawn_in_rank_with_error_bars(UNUSED void **state)
{
	page_make();
	assert_string_equal(
		browser_evaluate(
			"p.html", ALL
			"const [first, second] = all('figure');"
			"const middle = shape => { const box = shape.getBoundingClientRect(); return box.top + box.height / 2; };"
			"const rise = figure => all('circle', figure).map(dot => middle(all('.zero', figure)[0]) - middle(dot));"
			"const [bars, dots] = [all('.error', first), all('circle', first)];"
			"return [all('figcaption', first)[0].textContent,"
			"  rise(first).map(up => Math.round(30 * up / rise(first)[3])).join(' '),"
			"  rise(second).every(up => Math.abs(up) < 1), bars.length,"
			"  bars.every((bar, i) => Math.abs(middle(bar) - middle(dots[i + 1])) < 1 && bar.getBBox().height > 5)"
			"].join('|');"),
		"solvepays: 29.7% \xc2\xb1 3.4 if 50% faster|0 25 30 30|true|3|true");
}

static void points_can_be_chosen_and_code_searched(UNUSED void **state)
{
	page_make();
	assert_string_equal(
		browser_evaluate(
			"p.html", ALL
			"const [choice, search] = all('#point, #search'), seen = [all('option').map(o => o.text)];"
			"search.value = ' SOLV'; search.dispatchEvent(new Event('input'));"
			"seen.push(all('.name').map(name => name.textContent));"
			"choice.selectedIndex = 1; choice.dispatchEvent(new Event('change'));"
			"return [...seen, all('#lead')[0].textContent.split('. ')[0]].join('|');"),
		"Time per \"round\",Latency of \"request\",Time per \"request\"|solve|Latency of \"request\" is 2.02 ms");
}

static void users_text_stays_text(UNUSED void **state)
{
	page_make();
	assert_string_equal(
		browser_evaluate("p.html",
				 ALL "return [all('img').length, all('.name')[1].textContent,"
				     "  all('li')[0].textContent].join('|');"),
		"0|" HOSTILE "|" HOSTILE);
}

static void an_empty_profile_says_why(UNUSED void **state)
{
	skip_if_thread_sanitized();
	must_run(CAUSAL "-- true");
	assert_contains(browser_evaluate("causal.html", "return document.body.innerText;"),
			"no progress points were reached");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(curves_are_drawn_in_rank_with_error_bars),
		TEST(points_can_be_chosen_and_code_searched),
		TEST(users_text_stays_text),
		TEST(an_empty_profile_says_why),
	};

	return RUN_TESTS(tests, argc, argv);
}
