#include "support/browser.h"

#include <unistd.h>

#include "support/support.h"

#define RESULT_START "data-result=\""

static const char error_catcher[] =
	"<script>const thrown = []; onerror = message => { thrown.push(message); };</script>";

static const char script_runner[] =
	"<script>(async () => { %s\n})().catch(error => thrown.push(error)).then(result => {\n"
	"document.documentElement.dataset.result =\n"
	"encodeURIComponent(thrown.length ? '!' + thrown.join() : '=' + result); });</script>";

static const char *chromium_run(const char *page, const char *script, const char *action)
{
	const char *html = read_file(page);
	const char *body = strstr(html, "<body>");

	need("command -v chromium");
	assert_non_null(body);
	write_file("browser.html", text("%.*s%s%s%s", (int)(body - html), html, error_catcher, body,
					text(script_runner, script)));
	/* Chromium's sandbox refuses to run as root. */
	return must_run("HOME=$PWD chromium --headless %s --disable-gpu --disable-quic "
			"--no-first-run --disable-background-networking --disable-component-update "
			"--disable-sync --host-resolver-rules='MAP * ~NOTFOUND' "
			"--user-data-dir=browser-profile --window-size=1200,800 --hide-scrollbars "
			"--virtual-time-budget=10000 %s \"file://$PWD/browser.html\"",
			geteuid() == 0 ? "--no-sandbox" : "", action)
		.out;
}

const char *browser_evaluate(const char *page, const char *script)
{
	const char *start = strstr(chromium_run(page, script, "--dump-dom"), RESULT_START);

	if (!start) {
		fail_msg("the script did not finish in %s", page);
		return "";
	}
	start += strlen(RESULT_START);

	g_autofree char *decoded = g_uri_unescape_segment(start, strchr(start, '"'), NULL);
	const char *result = text("%s", decoded);

	g_clear_pointer(&decoded, g_free);
	if (result[0] != '=')
		fail_msg("%s threw: %s", page, result + 1);
	return result + 1;
}

void browser_screenshot(const char *page, const char *script, const char *png)
{
	chromium_run(page, script, text("--screenshot='%s'", png));
}
