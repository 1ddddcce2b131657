#include "causal/board-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "elf/intern.h"

struct board *board_create(const char *folder, GError **error)
{
	g_autofree char *path = g_build_filename(folder, BOARD_FILE, NULL);
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	/* A hole that the disk has no room for would be a SIGBUS in the program. */
	int code = fd < 0 ? errno : posix_fallocate(fd, 0, sizeof(struct board));
	void *board = MAP_FAILED;

	if (!code) {
		board = mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		code = errno;
	}
	if (fd >= 0)
		close(fd);
	if (board != MAP_FAILED)
		return board;
	(void)error_set(error, "cannot write %s: %s", path, g_strerror(code));
	return NULL;
}

void board_unmap(struct board *board)
{
	munmap(board, sizeof(*board));
}

const char *board_name(struct board *board, struct board_name *name)
{
	uint32_t offset = LOAD(name->text);

	if (offset == 0 || offset >= BOARD_TEXT)
		return NULL;

	const char *text = board->text + offset;
	g_autofree char *copy = g_strndup(text, strnlen(text, BOARD_TEXT - offset));
	return intern(copy);
}

void board_select(struct board *board, const GArray *ranges, unsigned int call, int speedup)
{
	union board_setting setting = { .word = LOAD(board->setting.word) };

	board_raise_delay(board, board_delay(board));
	setting = (union board_setting){ .number = (uint8_t)(setting.number + 1) };
	STORE(board->setting.word, setting.word);
	for (size_t i = 0; i < BOARD_RAMPS; i++)
		STORE(board->ramps[i], 0);
	STORE(board->forgiven, LOAD(board->delay));

	setting.percent = (uint8_t)speedup;
	setting.call = (uint16_t)call;
	setting.range_count = ranges && !call ? MIN(ranges->len, BOARD_RANGES) : 0;
	for (guint i = 0; i < setting.range_count; i++)
		board->ranges[i] = g_array_index(ranges, struct board_range, i);
	STORE(board->setting.word, setting.word);
}
