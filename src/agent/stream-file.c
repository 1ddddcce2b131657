/* The system calls are made directly: libc's would add cancellation points to a traced call. */
#include "agent/stream-file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "agent/session.h"
#include "agent/signal-mask.h"
#include "base/memory.h"

/* Going past the limit would raise SIGXFSZ, which kills. */
static bool file_size_allowed(uint64_t size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

/* For a write that ends at `end`. */
static int file_open(const struct stream_header *header, uint32_t number, const char *suffix,
		     uint64_t end, bool may_create)
{
	char path[SESSION_FOLDER_SIZE + STREAM_NAME_SIZE];

	if (!file_size_allowed(end))
		return -EFBIG;
	stream_file_name(stpcpy(stpcpy(path, session_folder()), "/"), header, number, suffix);

	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT && may_create) {
		fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_CREAT, 0600);
		/* Whatever the program's umask is, the file has to open again. */
		if (fd >= 0)
			syscall(SYS_fchmod, fd, 0600);
	}
	return fd < 0 ? -errno : fd;
}

static int write_all(int fd, const void *bytes, uint64_t size, uint64_t offset)
{
	for (uint64_t done = 0; done < size;) {
		long written = syscall(SYS_pwrite64, fd, (const char *)bytes + done, size - done,
				       offset + done);

		if (written < 0 && errno != EINTR)
			return -errno;
		if (written > 0)
			done += (uint64_t)written;
	}
	return 0;
}

/* The blocks must have been written or reserved, or a full disk would turn a store into SIGBUS. */
static int file_map(struct stream_file *file, int fd, size_t size, uint64_t offset)
{
	void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);

	if (mapping == MAP_FAILED)
		return -errno;
	madvise(mapping, size, MADV_DONTFORK);
	file->header = *(size == SMALL_STREAM_SIZE ? &file->small : &file->large) = mapping;
	file->buffer_size = (uint32_t)(size - sizeof(*file->header));
	return 0;
}

int stream_file_create(struct stream_file *file)
{
	static char zeros[SMALL_STREAM_SIZE];
	/* Copied first, so that a writer from an earlier session stays out of this one's files. */
	struct stream_header header = *session_stream_template();

	*file = (struct stream_file){ .number = session_next_stream() };

	uint64_t offset = (uint64_t)file->number * SMALL_STREAM_SIZE;
	int fd = file_open(&header, 0, SMALL_STREAMS_SUFFIX, offset + SMALL_STREAM_SIZE, true);

	if (fd < 0)
		return fd;

	int error = write_all(fd, zeros, sizeof(zeros), offset);

	if (!error)
		error = file_map(file, fd, SMALL_STREAM_SIZE, offset);
	syscall(SYS_close, fd);
	if (error)
		return error;
	header.opened = session_ticks();
	*file->header = header;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	memcpy(file->header->magic, STREAM_MAGIC, MAGIC_SIZE);
	return 0;
}

static int move_to(struct stream_file *file, int fd)
{
	int error;

	do
		error = -posix_fallocate(fd, 0, STREAM_MAPPED_SIZE);
	while (error == -EINTR);
	/* One page in one call: however the process dies, the new file has all of it or none. */
	if (!error)
		error = write_all(fd, file->small, SMALL_STREAM_SIZE, 0);
	return error ? error : file_map(file, fd, STREAM_MAPPED_SIZE, 0);
}

static int move(struct stream_file *file)
{
	/* A handler's longjmp would leave it writing where readers no longer look. */
	uint64_t mask = signal_mask_change(SIG_BLOCK, UINT64_MAX);
	/* It has none once the session has ended without waiting for us. */
	bool has_magic = file->header->magic[0] != 0;
	int fd =
		file_open(file->header, file->number, STREAM_SUFFIX, STREAM_MAPPED_SIZE, has_magic);
	int error = fd < 0 ? fd : move_to(file, fd);

	if (fd >= 0)
		syscall(SYS_close, fd);
	signal_mask_change(SIG_SETMASK, mask);
	return error;
}

static int flush(struct stream_file *file)
{
	struct stream_header *header = file->header;
	uint64_t size = header->position - header->flushed;
	uint64_t offset = STREAM_MAPPED_SIZE + header->flushed;

	if (size > STREAM_BUFFER_SIZE)
		return -EIO;

	int fd = file_open(header, file->number, STREAM_SUFFIX, offset + size, false);

	if (fd < 0)
		return fd;

	int error = write_all(fd, header + 1, size, offset);

	syscall(SYS_close, fd);
	if (!error)
		__atomic_store_n(&header->flushed, header->position, __ATOMIC_RELEASE);
	return error;
}

int stream_file_make_room(struct stream_file *file)
{
	return file->large ? flush(file) : move(file);
}

static void mapping_close(void *mapping, size_t size, bool writer_is_done)
{
	if (mapping && writer_is_done)
		munmap(mapping, size);
	else if (mapping)
		memory_cover(mapping, size);
}

void stream_file_close(const struct stream_file *file, bool writer_is_done)
{
	mapping_close(file->small, SMALL_STREAM_SIZE, writer_is_done);
	mapping_close(file->large, STREAM_MAPPED_SIZE, writer_is_done);
}
