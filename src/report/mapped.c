#include "report/mapped.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define RELEASE_STEP (256L * 1024)

bool mapped_open(struct mapped *mapped, const char *path, GError **error)
{
	struct stat status;

	*mapped = (struct mapped){ 0 };
	if (stat(path, &status) != 0)
		return error_set(error, "cannot read %s: %s", path, g_strerror(errno));
	if (!S_ISREG(status.st_mode))
		return error_set(error, "%s is not a regular file", path);
	mapped->file = g_mapped_file_new(path, FALSE, error);
	if (!mapped->file)
		return false;

	size_t size = g_mapped_file_get_length(mapped->file);
	mapped->start = mapped->released = size ? g_mapped_file_get_contents(mapped->file) : "";
	mapped->end = mapped->start + size;
	return true;
}

void mapped_close(struct mapped *mapped)
{
	g_clear_pointer(&mapped->file, g_mapped_file_unref);
}

void mapped_advance(struct mapped *mapped, const char *position)
{
	if (!mapped->file)
		return;
	if (position < mapped->released)
		mapped->released = mapped->start;
	for (; position - mapped->released >= RELEASE_STEP; mapped->released += RELEASE_STEP)
		madvise((void *)mapped->released, RELEASE_STEP, MADV_DONTNEED);
}
