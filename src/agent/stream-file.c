/* The system calls are made directly: libc's would add cancellation points to a traced call. */
#include "agent/stream-file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "agent/session.h"
#include "base/memory.h"
#include "base/signal-mask.h"
#include "base/spare-descriptor.h"

/* Going past the limit would raise SIGXFSZ, which kills. */
static bool file_size_allowed(uint64_t size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

/* One use of a file, from its opening to its closing. */
struct file_use {
	struct stream_file *file;
	const struct stream_header *header;
	bool is_small;
	bool may_create;
	uint64_t end; /* of what is written */
	int (*write)(struct stream_file *file, int fd);
};

static int file_open(const struct file_use *use)
{
	char path[SESSION_FOLDER_SIZE + STREAM_NAME_SIZE];

	stream_file_name(stpcpy(stpcpy(path, session_folder()), "/"), use->header,
			 use->is_small ? 0 : use->file->number,
			 use->is_small ? SMALL_STREAMS_SUFFIX : STREAM_SUFFIX);

	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT && use->may_create) {
		fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_CREAT, 0600);
		/* Whatever the program's umask is, the file has to open again. */
		if (fd >= 0)
			syscall(SYS_fchmod, fd, 0600);
	}
	return fd < 0 ? -errno : fd;
}

static int file_open_and_write(void *data)
{
	const struct file_use *use = data;
	int fd = file_open(use);

	if (fd < 0)
		return fd;

	int error = use->write(use->file, fd);

	syscall(SYS_close, fd);
	return error;
}

static int file_write(struct file_use use)
{
	return file_size_allowed(use.end) ? with_spare_descriptor(file_open_and_write, &use)
					  : -EFBIG;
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

static int page_begin(struct stream_file *file, int fd)
{
	static char zeros[SMALL_STREAM_SIZE];
	uint64_t offset = (uint64_t)file->number * SMALL_STREAM_SIZE;
	int error = write_all(fd, zeros, sizeof(zeros), offset);

	return error ? error : file_map(file, fd, SMALL_STREAM_SIZE, offset);
}

int stream_file_create(struct stream_file *file)
{
	/* Copied first, so that a writer from an earlier session stays out of this one's files. */
	struct stream_header header = *session_stream_template();

	*file = (struct stream_file){ .number = session_next_stream() };

	int error = file_write((struct file_use){
		.file = file,
		.header = &header,
		.is_small = true,
		.may_create = true,
		.end = (file->number + 1) * SMALL_STREAM_SIZE,
		.write = page_begin,
	});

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
	int error = file_write((struct file_use){
		.file = file,
		.header = file->header,
		/* It has no magic once the session has ended without waiting for us. */
		.may_create = file->header->magic[0] != 0,
		.end = STREAM_MAPPED_SIZE,
		.write = move_to,
	});

	signal_mask_change(SIG_SETMASK, mask);
	return error;
}

static int flush_to(struct stream_file *file, int fd)
{
	struct stream_header *header = file->header;
	uint64_t flushed = header->flushed;
	uint64_t size = header->position - flushed;

	if (size > STREAM_BUFFER_SIZE)
		return -EIO;

	int error = write_all(fd, header + 1, size, STREAM_MAPPED_SIZE + flushed);

	if (!error)
		__atomic_store_n(&header->flushed, header->position, __ATOMIC_RELEASE);
	return error;
}

static int flush(struct stream_file *file)
{
	return file_write((struct file_use){
		.file = file,
		.header = file->header,
		.end = STREAM_MAPPED_SIZE + file->header->position,
		.write = flush_to,
	});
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
