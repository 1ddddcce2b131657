/* The flame graph in a browser. */
#include "sample/stacks.h"
#include "support/browser.h"

/* What a user sees and does, by the page's elements alone. */
#define TOOLS                                                                                       \
	"const $ = query => document.querySelector(query);"                                         \
	"const boxes = name => [...document.querySelectorAll('.frame')]"                            \
	"  .filter(box => box.title.endsWith(': ' + name));"                                        \
	"const width = name => boxes(name).map(box => Math.round("                                  \
	"  100 * box.getBoundingClientRect().width / $('#graph').clientWidth)).join('+');"          \
	"const type = text => {"                                                                    \
	"  $('#search').value = text; $('#search').dispatchEvent(new Event('input'));"              \
	"  return $('#matched').textContent + '/' + document.querySelectorAll('.match').length; };" \
	"const seen = [];"

static void make_page(const char *folded)
{
	write_file("a.folded", folded);
	must_run(REPORT "-o a.html a.folded");
}

static void widths_zoom_and_search(UNUSED void **state)
{
	make_page("app;main;solve;solve;step(int*) 6000\napp;main;solve;tiny 5\n"
		  "app;main;solve 1495\napp;main;load;step(int*) 2500\n");
	assert_string_equal(
		browser_evaluate(
			"a.html", TOOLS
			"seen.push(width('main'), width('load'), boxes('tiny').length, $('#reset').disabled);"
			"boxes('load')[0].dispatchEvent(new MouseEvent('mouseover', { bubbles: true }));"
			"seen.push($('#details').textContent);"
			"boxes('load')[0].click();"
			"seen.push(width('load'), width('main'), boxes('solve').length);"
			"$('#reset').click();"
			"seen.push(width('load'), type(' SOLVE'), type('(int*)'), type('/^(load|tiny)$/'));"
			"seen.push(type('/(/').includes('Invalid'), type(''));"
			"boxes('load')[0].click();"
			"document.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));"
			"seen.push(width('load'));"
			"return seen.join('|');"),
		"100|25|0|true|25.0%, 2500 samples (self 0 samples): load|100|100|0|25|"
		"75.0% matched, 7500 samples/2|85.0% matched, 8500 samples/2|"
		"25.1% matched, 2505 samples/1|true|/0|25");
}

static void names_stay_text_and_nothing_is_fetched(UNUSED void **state)
{
	make_page(
		"</script><img src=x onerror=alert(1)>;<!--<script>\"'&amp\\ \xc3\xa9\xff;__proto__ 1\n");
	assert_string_equal(
		browser_evaluate(
			"a.html",
			"return [...document.querySelectorAll('.frame')].map(box => box.textContent)"
			".concat(document.querySelectorAll('[src], [href]').length,"
			"performance.getEntriesByType('resource').length).join('|');"),
		"all|</script><img src=x onerror=alert(1)>|<!--<script>\"'&amp\\ \xc3\xa9\xef\xbf\xbd|__proto__|0|0");
}

static void threads_are_listed_under_their_parents(UNUSED void **state)
{
	skip_if_thread_sanitized();
	must_run(SAMPLE THREADS "family");
	assert_string_equal(
		browser_evaluate(
			"sample.html", TOOLS
			"const rows = [...document.querySelectorAll('#threads tbody tr')];"
			"seen.push(...rows.map(row => row.cells[0].textContent + row.cells[0].style.paddingLeft));"
			"seen.push(rows[2].cells[3].textContent === rows[1].cells[2].textContent);"
			"rows[2].click();"
			"seen.push(boxes('first').length, width('grandchild').split('+')[0]);"
			"return seen.join('|');"),
		"first0em|child1em|grandchild2em|true|0|100");
	browser_screenshot("sample.html", "", "page.png");
	assert_memory_equal(read_file("page.png"), "\x89PNG", 4);
}

static void an_empty_profile_and_a_deep_one_open(UNUSED void **state)
{
	g_autofree char *nameless = g_strnfill(20000, ';');

	make_page("");
	assert_string_equal(browser_evaluate("a.html", TOOLS "return $('#details').textContent;"),
			    "There are no samples.");
	make_page(text("app%send 1\n", nameless));
	assert_string_equal(browser_evaluate("a.html", TOOLS "return width('end');"), "100");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(widths_zoom_and_search),
		TEST(names_stay_text_and_nothing_is_fetched),
		TEST(threads_are_listed_under_their_parents),
		TEST(an_empty_profile_and_a_deep_one_open),
	};

	return RUN_TESTS(tests, argc, argv);
}
