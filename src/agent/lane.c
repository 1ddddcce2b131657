#include "agent/lane.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"

/*
 * A stream's file is opened for each flush, as a program may close or reuse any descriptor. The
 * system calls are made directly: libc's wrappers would add cancellation points to a traced call.
 */

static char *append_hex(char *end, uint64_t value)
{
	for (int shift = 60; shift >= 0; shift -= 4)
		*end++ = "0123456789abcdef"[(value >> shift) & 15];
	return end;
}

static int stream_open(const struct lane *lane, int flags)
{
	const struct stream_header *process = session_stream_template();
	char path[SESSION_FOLDER_SIZE + 64];
	char *end = stpcpy(path, session_folder());

	*end++ = '/';
	end = append_hex(end, process->process_started);
	end = append_hex(end, (uint64_t)process->pid << 32 | lane->stream_number);
	memcpy(end, STREAM_SUFFIX, sizeof(STREAM_SUFFIX));

	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_RDWR | O_CLOEXEC, 0600);
	if (fd < 0)
		return -errno;
	/* Whatever the program's umask is, the file has to open again. */
	if (flags & O_CREAT)
		syscall(SYS_fchmod, fd, 0600);
	return fd;
}

/* Going past the limit would raise SIGXFSZ, which kills. */
static bool file_size_allowed(uint64_t size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

static int stream_map(struct lane *lane, int fd)
{
	int error;

	/* With the blocks reserved, a full disk cannot turn a store into SIGBUS. */
	do
		error = posix_fallocate(fd, 0, STREAM_MAPPED_SIZE);
	while (error == EINTR);
	if (error)
		return -error;

	struct stream_header *stream =
		mmap(NULL, STREAM_MAPPED_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (stream == MAP_FAILED)
		return -errno;
	madvise(stream, STREAM_MAPPED_SIZE, MADV_DONTFORK);

	*stream = *session_stream_template();
	stream->opened = session_ticks();
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	memcpy(stream->magic, STREAM_MAGIC, MAGIC_SIZE);
	lane->stream = stream;
	return 0;
}

static int stream_create(struct lane *lane)
{
	static uint32_t streams;

	if (!file_size_allowed(STREAM_MAPPED_SIZE))
		return -EFBIG;
	lane->stream_number = __atomic_fetch_add(&streams, 1, __ATOMIC_RELAXED);
	int fd = stream_open(lane, O_CREAT | O_EXCL);
	if (fd < 0)
		return fd;
	int error = stream_map(lane, fd);
	syscall(SYS_close, fd);
	return error;
}

static int write_all(int fd, const char *bytes, uint64_t size, uint64_t offset)
{
	for (uint64_t done = 0; done < size;) {
		long written = syscall(SYS_pwrite64, fd, bytes + done, size - done, offset + done);

		if (written < 0 && errno != EINTR)
			return -errno;
		if (written > 0)
			done += (uint64_t)written;
	}
	return 0;
}

static int stream_flush(struct lane *lane)
{
	struct stream_header *stream = lane->stream;
	uint64_t size = stream->position - stream->flushed;
	uint64_t offset = STREAM_MAPPED_SIZE + stream->flushed;

	if (size > STREAM_BUFFER_SIZE)
		return -EIO;
	if (!file_size_allowed(offset + size))
		return -EFBIG;
	int fd = stream_open(lane, 0);
	if (fd < 0)
		return fd;
	int error = write_all(fd, (const char *)(stream + 1), size, offset);
	syscall(SYS_close, fd);
	if (!error)
		__atomic_store_n(&stream->flushed, stream->position, __ATOMIC_RELEASE);
	return error;
}

/* Nothing may follow a record that was dropped, or calls would pair up wrongly. */
static void lane_fail(struct lane *lane, int error)
{
	session_fail(-error);
	lane->full = true;
	lane->session = 0;
}

/* Leaves the cursor on a multiple of 8, in the stream and in the buffer, with `size` bytes free. */
static bool lane_make_room(struct lane *lane, size_t size)
{
	struct stream_header *stream = lane->stream;

	if (lane->full)
		return false;
	if (stream_has_room(stream, sizeof(uint32_t)))
		lane_align(lane);
	if (stream_has_room(stream, size))
		return true;

	int saved_errno = errno;
	int error = stream_flush(lane);
	if (error)
		lane_fail(lane, error);
	errno = saved_errno;
	return !error;
}

void *lane_reserve(struct lane *lane, size_t size)
{
	if (!lane_make_room(lane, sizeof(struct record_header) + RECORD_ALIGN(size)))
		return NULL;
	return (struct record_header *)stream_cursor(lane->stream) + 1;
}

void lane_write(struct lane *lane, uint32_t type, uint64_t ticks, const uint64_t *number,
		const char *text)
{
	size_t head = number ? sizeof(*number) : 0;
	size_t length = text ? strnlen(text, RECORD_PAYLOAD_LIMIT - head - 1) : 0;
	size_t size = head + (text ? length + 1 : 0);
	char *payload = lane_reserve(lane, size);

	if (!payload)
		return;
	if (number)
		memcpy(payload, number, sizeof(*number));
	if (text) {
		memcpy(payload + head, text, length);
		payload[head + length] = '\0';
	}
	lane_commit(lane, type, ticks, size);
}

static uint64_t *recent_entry(struct lane *lane, uint32_t type, const char *text, size_t size)
{
	uint64_t first = 0, last = 0;

	if (size >= sizeof(first)) {
		memcpy(&first, text, sizeof(first));
		memcpy(&last, text + size - sizeof(last), sizeof(last));
	} else {
		for (size_t i = 0; i < size; i++)
			last = last << 8 | (unsigned char)text[i];
	}
	return &lane->recent[hash_word((first * 31 + last + size) * 31 + type, LANE_RECENT_BITS)];
}

/* Whether that marker is still in the buffer at `position`. */
static bool marker_is_at(const struct stream_header *stream, uint64_t position, uint32_t type,
			 const char *text, size_t size)
{
	if (position < stream->flushed ||
	    position + sizeof(struct record_header) + size > stream->position)
		return false;

	const struct record_header *header =
		(const void *)((const char *)(stream + 1) + (position - stream->flushed));
	return header->word == type << WORD_TYPE_SHIFT && header->size == size &&
	       (size == 0 || memcmp(header + 1, text, size) == 0);
}

void lane_write_marker(struct lane *lane, uint32_t type, uint64_t ticks, const char *text)
{
	struct stream_header *stream = lane->stream;
	size_t size = text ? strnlen(text, RECORD_PAYLOAD_LIMIT - 1) + 1 : 0;
	uint64_t *recent = recent_entry(lane, type, text, size);

	if (!lane->full && ticks == lane->ticks && stream_has_room(stream, sizeof(uint32_t)) &&
	    marker_is_at(stream, *recent, type, text, size)) {
		uint32_t distance = (uint32_t)(stream->position - *recent);

		lane_put_word(lane, WORD_REPEAT | distance << WORD_REPEAT_BYTES_SHIFT, ticks, 0);
		return;
	}
	lane_write(lane, type, ticks, NULL, text);
	*recent = stream->position - RECORD_ALIGN(size) - sizeof(struct record_header);
}

void lane_write_word(struct lane *lane, uint32_t word, uint64_t ticks, unsigned shift)
{
	if (!lane->full && !lane_try_word(lane, word, ticks, shift) &&
	    lane_make_room(lane, WORD_ROOM))
		lane_try_word(lane, word, ticks, shift);
}

static void lane_introduce_thread(struct lane *lane, uint64_t tid)
{
	char name[16] = "";
	uint64_t ticks = session_ticks();

	prctl(PR_GET_NAME, name);
	lane_write(lane, RECORD_THREAD, ticks, &tid, NULL);
	lane_write(lane, RECORD_THREAD_NAME, ticks, &tid, name);
}

bool lane_prepare(struct lane *lane, pid_t tid)
{
	uint32_t session = session_number();

	if (session == 0)
		return false;
	if (lane->session == session)
		return true;

	int saved_errno = errno;
	if (lane->stream_session != session) {
		lane->stream = NULL;
		lane->full = false;
		memset(lane->recent, 0, sizeof(lane->recent));
		int error = stream_create(lane);
		if (error)
			lane_fail(lane, error);
		__atomic_store_n(&lane->stream_session, session, __ATOMIC_RELAXED);
	}
	if (!lane->full) {
		call_stack_reset(&lane->calls);
		lane->session = session;
		lane_introduce_thread(lane, (uint64_t)tid);
	}
	errno = saved_errno;
	return !lane->full;
}
