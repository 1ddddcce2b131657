#include "report/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define INTERVAL_US (500 * G_TIME_SPAN_MILLISECOND)
#define WIDTH 48

static gint64 due;
static bool shown;

/*
 * The program shares the terminal and may be halfway through a line. So this draws at the right
 * edge and puts the cursor back.
 */
static bool draw(const char *text)
{
	struct winsize size;

	if (tcgetpgrp(STDERR_FILENO) != getpgrp() || g_strcmp0(g_getenv("TERM"), "dumb") == 0 ||
	    ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
		return false;
	fprintf(stderr, "\0337\033[%dG\033[2m%*.*s\033[m\0338", MAX(size.ws_col - WIDTH, 1), WIDTH,
		WIDTH, text);
	return true;
}

void progress_show(const char *format, ...)
{
	gint64 now = g_get_monotonic_time();
	va_list arguments;

	if (due == 0)
		due = now + INTERVAL_US;
	if (now < due)
		return;
	due = now + INTERVAL_US;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	shown = draw(text);
}

void progress_clear(void)
{
	if (shown)
		draw("");
	shown = false;
}
