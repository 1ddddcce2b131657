#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/macro.h"
#include "base/settings.h"

static int threshold = LOG_LEVEL_WARNING;

void log_set_level(enum log_level level)
{
	__atomic_store_n(&threshold, level, __ATOMIC_RELAXED);
}

bool log_is_enabled(enum log_level level)
{
	return (int)level <= __atomic_load_n(&threshold, __ATOMIC_RELAXED);
}

/* A closed pipe or a file size limit must not kill the host. */
static void write_without_signals(int fd, const struct iovec *parts, int count)
{
	const struct timespec no_wait = { 0 };
	sigset_t fatal;
	sigset_t before;
	sigset_t pending;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	sigpending(&pending);
	if (writev(fd, parts, count) < 0 && (errno == EPIPE || errno == EFBIG)) {
		int raised = errno == EPIPE ? SIGPIPE : SIGXFSZ;

		sigemptyset(&fatal);
		sigaddset(&fatal, raised);
		if (!sigismember(&pending, raised))
			sigtimedwait(&fatal, NULL, &no_wait);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void write_line(int fd, enum log_level level, const char *message)
{
	struct span names = span_of(LOG_LEVEL_NAMES);
	struct span name = names;
	char prefix[64];

	for (int i = 0; i <= (int)level; i++)
		span_next_item(&names, " ", &name);
	snprintf(prefix, sizeof(prefix), "rocprofiler-register[%d]: %.*s: ", (int)getpid(),
		 (int)name.length, name.text);

	const struct iovec parts[] = {
		{ prefix, strlen(prefix) },
		{ (void *)message, strlen(message) },
		{ (void *)"\n", 1 },
	};
	write_without_signals(fd, parts, ARRAY_SIZE(parts));
}

/* Opened for each line, so that the host never finds a descriptor of ours. */
static int open_log_file(struct span folder)
{
	static bool warned;
	char path[PATH_MAX];
	int fd;

	span_copy(folder, path, sizeof(path));
	mkdir(path, 0777);
	snprintf(path, sizeof(path), "%.*s/rocprofiler-register-%d.log", (int)folder.length,
		 folder.text, (int)getpid());
	fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
	if (fd < 0 && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED)) {
		snprintf(path, sizeof(path), "cannot write to %s=%.*s: %s; logging here instead",
			 setting_name(SETTING_LOG_DIR), (int)folder.length, folder.text,
			 strerror(errno));
		write_line(STDERR_FILENO, LOG_LEVEL_WARNING, path);
	}
	return fd;
}

void log_write(enum log_level level, const char *message)
{
	struct span folder = span_trim(span_of(secure_getenv(setting_name(SETTING_LOG_DIR))));
	int cancel_state;
	int fd;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	fd = folder.length ? open_log_file(folder) : -1;
	write_line(fd < 0 ? STDERR_FILENO : fd, level, message);
	if (fd >= 0)
		close(fd);
	pthread_setcancelstate(cancel_state, NULL);
}
