#include "agent/session.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/imports.h"
#include "agent/thread.h"
#include "base/guard.h"
#include "base/macro.h"
#include "base/memory.h"
#include "base/objects.h"
#include "base/rank.h"
#include "base/settings.h"

static const struct mode *const modes[] = {
	&trace_mode,
	&sample_mode,
	&causal_mode,
};

struct session_gate session_gate;

/* The session file is mapped over this, so that a late writer always finds memory here. */
static union {
	struct session_header header;
	char bytes[SESSION_FILE_SIZE];
} shared __attribute__((aligned(SESSION_FILE_SIZE)));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct mode *mode;
static bool follows_forks;
static clock_read_fn *read_clock;
static uint32_t last_number;
static char folder[SESSION_FOLDER_SIZE];
static struct stream_header template;
static uint32_t stream_count;

const char *session_folder(void)
{
	return folder;
}

const struct stream_header *session_stream_template(void)
{
	return &template;
}

uint32_t session_next_stream(void)
{
	return __atomic_fetch_add(&stream_count, 1, __ATOMIC_RELAXED);
}

bool session_is_inherited(void)
{
	return follows_forks;
}

bool session_flag(const char *variable)
{
	return settings_parse_flag(span_of(secure_getenv(variable))) == 1;
}

void session_fail(int failure)
{
	int32_t none = 0;

	__atomic_compare_exchange_n(&shared.header.failure, &none, failure, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
}

void session_count_runtime(void)
{
	__atomic_fetch_add(&shared.header.runtimes, 1, __ATOMIC_RELAXED);
}

static void shared_unmap(void)
{
	memory_cover(&shared, sizeof(shared));
}

static int shared_map(void)
{
	char path[sizeof(folder) + sizeof(SESSION_FILE)];
	struct session_header header;
	int error = 0;

	snprintf(path, sizeof(path), "%s/" SESSION_FILE, folder);
	int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return -errno;

	if (read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.magic, SESSION_MAGIC, MAGIC_SIZE) != 0 ||
	    header.version != RECORDING_VERSION)
		error = -EPROTO;
	else if (mmap(&shared, sizeof(shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
		      0) == MAP_FAILED)
		error = -errno;
	close(fd);
	return error;
}

static __attribute__((no_sanitize("address", "thread"))) int
clock_read_by_system_call(clockid_t clock, struct timespec *time)
{
	return (int)syscall(SYS_clock_gettime, clock, time);
}

/* The kernel's own code uses no vector registers. Whoever wraps libc's function may. */
static clock_read_fn *clock_reader_find(void)
{
	struct dl_phdr_info vdso;
	struct symbols symbols;
	const ElfW(Sym) *symbol = NULL;

	if (objects_locate((const void *)getauxval(AT_SYSINFO_EHDR), &vdso) &&
	    symbols_open(&symbols, &vdso))
		symbol = symbols_find(&symbols, "__vdso_clock_gettime");
	return symbol ? (clock_read_fn *)symbols_address(&symbols, symbol)
		      : clock_read_by_system_call;
}

static void gate_open(void)
{
	__atomic_store_n(&session_gate.read_clock, read_clock, __ATOMIC_RELAXED);
	__atomic_store_n(&stream_count, 0, __ATOMIC_SEQ_CST);
	template.pid = getpid();
	template.process_started = session_ticks();
	__atomic_store_n(&session_gate.number, ++last_number, __ATOMIC_RELEASE);
}

static void gate_close(void)
{
	__atomic_store_n(&session_gate.number, 0, __ATOMIC_SEQ_CST);
	threads_close_streams(last_number);
	shared_unmap();
}

static void fork_child(void)
{
	int saved_errno = errno;

	pthread_mutex_init(&lock, NULL);
	threads_forked();
	session_gate.number = 0;
	if (mode && follows_forks) {
		gate_open();
		if (mode->forked)
			mode->forked();
	} else if (mode) {
		/* Unhooking needs the loader's locks, which are not safe here: the next start does
		 * it. */
		shared_unmap();
	}
	errno = saved_errno;
}

static void set_up_once(void)
{
	madvise(&session_gate, sizeof(session_gate), MADV_WIPEONFORK);
	guard_set_child_handler(fork_child);
	threads_init();
}

static const struct mode *mode_find(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(modes); i++)
		if (streq(modes[i]->name, name))
			return modes[i];
	return NULL;
}

static void stop_locked(void)
{
	if (!mode)
		return;
	if (mode->stop)
		mode->stop();
	imports_restore();
	threads_record_names();
	gate_close();
	__atomic_store_n(&mode, NULL, __ATOMIC_RELEASE);
}

static int start_locked(bool inherited)
{
	const struct mode *wanted = mode_find(secure_getenv(ENV_MODE));
	const char *path = secure_getenv(ENV_RECORDING);

	if (session_number() != 0)
		return -EBUSY;
	stop_locked();
	if (!wanted || !path)
		return -EINVAL;
	if ((size_t)snprintf(folder, sizeof(folder), "%s", path) >= sizeof(folder))
		return -ENAMETOOLONG;
	int error = shared_map();
	if (error)
		return error;

	template = (struct stream_header){ .rank = rank_from_environment() };
	snprintf(template.program, sizeof(template.program), "%s", program_invocation_short_name);
	follows_forks = inherited;
	read_clock = shared.header.tick_source == TICKS_TSC ? NULL : clock_reader_find();
	__atomic_fetch_add(&shared.header.processes, 1, __ATOMIC_RELAXED);
	__atomic_store_n(&mode, wanted, __ATOMIC_RELEASE);
	gate_open();

	error = wanted->start();
	if (error) {
		imports_restore();
		session_fail(-error);
		gate_close();
		__atomic_store_n(&mode, NULL, __ATOMIC_RELEASE);
	}
	return error;
}

int session_start(bool inherited)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, set_up_once);
	pthread_mutex_lock(&lock);
	int error = start_locked(inherited);
	pthread_mutex_unlock(&lock);
	return error;
}

void session_stop(void)
{
	pthread_mutex_lock(&lock);
	stop_locked();
	pthread_mutex_unlock(&lock);
}

static const struct mode *mode_running(void)
{
	return session_number() != 0 ? __atomic_load_n(&mode, __ATOMIC_ACQUIRE) : NULL;
}

void session_exiting(void)
{
	const struct mode *running = mode_running();

	if (!running)
		return;
	if (running->exiting)
		running->exiting();
	threads_record_names();
}

void session_thread_ending(void)
{
	const struct mode *running = mode_running();

	if (running && running->thread_ending)
		running->thread_ending();
}
