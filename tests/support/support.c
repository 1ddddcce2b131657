#include "support/support.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib/gstdio.h>

/* Only there to end a hang, so it is far above what a busy machine needs. */
enum {
	PATIENCE_MS = 240 * 1000
};

enum {
	OUT,
	ERR,
	STREAMS
};

struct process {
	const char *line;
	GPid pid;
	int input;
	struct pollfd streams[STREAMS];
	GString *received[STREAMS];
};

static GPtrArray *strings;
static GPtrArray *processes;
static struct process *cleaner;

static const char *keep(char *string)
{
	g_ptr_array_add(strings, string);
	return string;
}

#define KEEP_FORMATTED(result, format)                                \
	do {                                                          \
		va_list arguments;                                    \
		va_start(arguments, format);                          \
		(result) = keep(g_strdup_vprintf(format, arguments)); \
		va_end(arguments);                                    \
	} while (0)

const char *text(const char *format, ...)
{
	const char *result;

	KEEP_FORMATTED(result, format);
	return result;
}

const char *read_file(const char *path)
{
	char *contents = NULL;

	if (!g_file_get_contents(path, &contents, NULL, NULL))
		fail_msg("cannot read %s", path);
	return keep(contents);
}

void write_file(const char *path, const char *contents)
{
	if (!g_file_set_contents(path, contents, -1, NULL))
		fail_msg("cannot write %s", path);
}

const char *list_folder(const char *path)
{
	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
	const char *all = "";

	assert_non_null(entries);
	for (const char *name; (name = g_dir_read_name(entries));)
		all = text("%s %s", all, name);
	return all;
}

int line_of(const char *source, const char *marker)
{
	return (int)g_ascii_strtoll(
		must_run("grep -nF '%s' \"$SOURCE/tests/%s\"", marker, source).out, NULL, 10);
}

static void close_once(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void process_free(void *data)
{
	struct process *process = data;

	if (process->pid) {
		kill(-process->pid, SIGKILL);
		waitpid(process->pid, NULL, 0);
	}
	close_once(&process->input);
	for (int i = 0; i < STREAMS; i++) {
		close_once(&process->streams[i].fd);
		g_string_free(process->received[i], TRUE);
	}
	g_free(process);
}

/* Its own process group lets teardown end whatever a line has started, but hides it from Ctrl-C. */
static void prepare_child(void *dies_with_us)
{
	setpgid(0, 0);
	if (dies_with_us)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	signal(SIGQUIT, SIG_DFL);
}

static struct process *spawn(const char *line, bool dies_with_us)
{
	const char *argv[] = { "/bin/sh", "-c", line, NULL };
	struct process *process = g_new0(struct process, 1);
	g_autoptr(GError) error = NULL;

	process->line = line;
	process->input = -1;
	for (int i = 0; i < STREAMS; i++) {
		process->streams[i] = (struct pollfd){ .fd = -1, .events = POLLIN };
		process->received[i] = g_string_new(NULL);
	}
	if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
				      prepare_child, GINT_TO_POINTER(dies_with_us), &process->pid,
				      &process->input, &process->streams[OUT].fd,
				      &process->streams[ERR].fd, &error))
		fail_msg("cannot start %s: %s", line, error->message);
	return process;
}

static struct process *start_line(const char *line)
{
	struct process *process = spawn(line, true);

	g_ptr_array_add(processes, process);
	return process;
}

struct process *process_start(const char *format, ...)
{
	const char *line;

	KEEP_FORMATTED(line, format);
	return start_line(line);
}

int process_pid(const struct process *process)
{
	return process->pid;
}

void process_send(struct process *process, const char *text)
{
	assert_int_equal(write(process->input, text, strlen(text)), strlen(text));
}

static void fail_process(const struct process *process, const char *what)
{
	fail_msg("%s\n%s\n--- output\n%s--- errors\n%s", process->line, what,
		 process->received[OUT]->str, process->received[ERR]->str);
}

/* Waits for more output. Returns false once both streams have ended. */
static bool receive(struct process *process)
{
	struct pollfd ready[STREAMS] = { process->streams[OUT], process->streams[ERR] };
	char buffer[65536];

	if (process->streams[OUT].fd < 0 && process->streams[ERR].fd < 0)
		return false;
	if (TEMP_FAILURE_RETRY(poll(ready, STREAMS, PATIENCE_MS)) <= 0)
		fail_process(process, "hangs");
	for (int i = 0; i < STREAMS; i++) {
		ssize_t got;

		if (!ready[i].revents)
			continue;
		got = read(process->streams[i].fd, buffer, sizeof(buffer));
		if (got > 0)
			g_string_append_len(process->received[i], buffer, got);
		else
			close_once(&process->streams[i].fd);
	}
	return true;
}

const char *process_read_line(struct process *process)
{
	GString *out = process->received[OUT];
	const char *newline;
	const char *line;

	while (!(newline = memchr(out->str, '\n', out->len))) {
		if (!receive(process))
			fail_process(process, "ended before the line that the test waits for");
	}
	line = keep(g_strndup(out->str, newline - out->str));
	g_string_erase(out, 0, newline - out->str + 1);
	return line;
}

struct outcome process_finish(struct process *process)
{
	int status = 0;

	close_once(&process->input);
	while (receive(process))
		;
	assert_int_equal(TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0)), process->pid);
	process->pid = 0;
	return (struct outcome){
		.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
		.out = process->received[OUT]->str,
		.err = process->received[ERR]->str,
	};
}

struct outcome run(const char *format, ...)
{
	const char *line;

	KEEP_FORMATTED(line, format);
	return process_finish(start_line(line));
}

struct outcome must_run(const char *format, ...)
{
	struct process *process;
	struct outcome outcome;
	const char *line;

	KEEP_FORMATTED(line, format);
	process = start_line(line);
	outcome = process_finish(process);
	if (outcome.status)
		fail_process(process, text("ended with status %d", outcome.status));
	return outcome;
}

void need(const char *line)
{
	if (run("%s", line).status != 0)
		skip();
}

void copy_numbered(const char *file, const char *names, int last)
{
	must_run("seq -f %s 0 %d | xargs -n 500 sh -c 'tee \"$@\" <%s >/dev/null' sh", names, last,
		 file);
}

size_t count_occurrences(const char *haystack, const char *needle)
{
	size_t count = 0;

	for (; (haystack = strstr(haystack, needle)); haystack += strlen(needle))
		count++;
	return count;
}

void check_contains(const char *haystack, const char *needle, bool wanted, const char *file,
		    int line)
{
	if ((strstr(haystack, needle) != NULL) == wanted)
		return;
	fprintf(stderr, "\"%s\" should %sbe in:\n%s\n", needle, wanted ? "" : "not ", haystack);
	_fail(file, line);
}

void check_refused_with(struct outcome outcome, int status, const char *reason, const char *file,
			int line)
{
	check_contains(outcome.err, reason, true, file, line);
	_assert_int_equal(count_occurrences(outcome.err, "\n"), 1, file, line);
	_assert_string_equal(outcome.out, "", file, line);
	_assert_int_equal(outcome.status, status, file, line);
}

static void prepare_environment(void)
{
	static const char *const prefixes[] = { "ROC",       "HIP_", "HSA_",  "OMPI_COMM_",
						"MV2_COMM_", "PMI",  "SLURM_" };
	g_auto(GStrv) names = g_listenv();

	for (char **name = names; *name; name++) {
		for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
			if (starts_with(*name, prefixes[i]))
				g_unsetenv(*name);
		}
	}
	g_setenv("SOURCE", SOURCE_DIR, TRUE);
	g_setenv("BUILD", BUILD_DIR, TRUE);
	g_setenv("BIN", BUILD_DIR "/bin", TRUE);
	g_setenv("LIB", BUILD_DIR "/lib", TRUE);
	g_setenv("FIXTURES", BUILD_DIR "/tests/fixtures", TRUE);
	g_setenv("LC_ALL", "C", TRUE);
	g_setenv("G_SLICE", "always-malloc", TRUE);
	/* Tests preload libraries, which then come before the sanitizer's runtime. */
	g_setenv("ASAN_OPTIONS", "verify_asan_link_order=0", FALSE);
	g_setenv("TSAN_OPTIONS",
		 "die_after_fork=0:atexit_sleep_ms=0:suppressions='" SOURCE_DIR
		 "/tests/support/tsan.supp'",
		 FALSE);
}

static bool prepare_folders(void)
{
	/* GLib reads TMPDIR only once, so each of these lies beside the last and not inside it. */
	const char *root = keep(g_dir_make_tmp("rocreg-test-XXXXXX", NULL));

	if (!root)
		return false;
	/* Its input ends also if this process is killed, or a benchmark gives up. */
	cleaner = spawn(text("read end; cd / && rm -rf %s", keep(g_shell_quote(root))), false);
	g_setenv("TMPDIR", text("%s/tmp", root), TRUE);
	/* Some tests let another user in. */
	return g_chmod(root, 0755) == 0 && g_chdir(root) == 0 && g_mkdir("tmp", 0700) == 0 &&
	       g_mkdir("work", 0700) == 0 && g_chdir("work") == 0;
}

int test_setup(UNUSED void **state)
{
	strings = g_ptr_array_new_with_free_func(g_free);
	processes = g_ptr_array_new_with_free_func(process_free);
	prepare_environment();
	signal(SIGPIPE, SIG_IGN);
	return prepare_folders() ? 0 : -1;
}

int test_teardown(UNUSED void **state)
{
	int status;

	g_ptr_array_unref(processes);
	status = g_chdir("/") || process_finish(cleaner).status;
	process_free(cleaner);
	g_ptr_array_unref(strings);
	return status;
}
