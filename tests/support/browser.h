/* Opens the HTML reports in headless Chromium. Any error that a page throws fails the test. */
#pragma once

/* Loads the page, runs `script` as the body of an async function, and gives what that returns. */
const char *browser_evaluate(const char *page, const char *script);

/* Loads the page, runs `script`, and saves what a window of 1200 by 800 shows. */
void browser_screenshot(const char *page, const char *script, const char *png);
