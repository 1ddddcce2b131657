#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
	char *path;
	char *target;    /* `path` with links followed */
	char *temporary; /* NULL for a device or pipe */
	int fd;
	int error;
};

static const char *volatile unfinished;

static bool output_fail(const struct output *output, int code, GError **error)
{
	return error_set(error, "cannot write %s: %s", output->path, g_strerror(code));
}

static int temporary_create(struct output *output, const struct stat *existing)
{
	output->target = existing ? realpath(output->path, NULL) : g_strdup(output->path);
	if (!output->target)
		return -1;

	g_autofree char *folder = g_path_get_dirname(output->target);
	g_autofree char *temporary = g_build_filename(folder, ".rocreg-XXXXXX", NULL);
	int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
	if (fd < 0)
		return -1;
	if (existing)
		fchmod(fd, existing->st_mode & 0777);
	unfinished = output->temporary = g_steal_pointer(&temporary);
	return fd;
}

struct output *output_open(const char *path, GError **error)
{
	struct output *output = g_new0(struct output, 1);
	struct stat status;
	bool exists = stat(path, &status) == 0;

	output->path = g_strdup(path);
	if (exists && !S_ISREG(status.st_mode))
		output->fd = open(path, O_WRONLY | O_CLOEXEC);
	else
		output->fd = temporary_create(output, exists ? &status : NULL);
	if (output->fd >= 0)
		return output;
	output_fail(output, errno, error);
	output_free(output);
	return NULL;
}

void output_write(struct output *output, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size && !output->error;) {
		ssize_t written = write(output->fd, (const char *)bytes + done, size - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			output->error = errno;
	}
}

bool output_commit(struct output *output, GError **error)
{
	/* Network file systems report a full disk only here. */
	if (close(output->fd) != 0 && !output->error)
		output->error = errno;
	output->fd = -1;
	if (output->error)
		return output_fail(output, output->error, error);
	if (output->temporary && rename(output->temporary, output->target) != 0)
		return output_fail(output, errno, error);
	unfinished = NULL;
	g_clear_pointer(&output->temporary, g_free);
	return true;
}

void output_free(struct output *output)
{
	if (output->fd >= 0)
		close(output->fd);
	if (output->temporary)
		unlink(output->temporary);
	unfinished = NULL;
	g_free(output->temporary);
	g_free(output->target);
	g_free(output->path);
	g_free(output);
}

bool output_save(const char *path, const GString *contents, GError **error)
{
	struct output *output = output_open(path, error);

	if (!output)
		return false;
	output_write(output, contents->str, contents->len);

	bool saved = output_commit(output, error);
	output_free(output);
	return saved;
}

static void on_fatal_signal(int number)
{
	if (unfinished)
		unlink(unfinished);
	raise(number);
}

void output_tidy_on_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };
	const struct sigaction tidy = { .sa_handler = on_fatal_signal,
					.sa_flags = (int)SA_RESETHAND };
	struct sigaction old;

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &tidy, NULL);
	}
	signal(SIGXFSZ, SIG_IGN);
}
