#include "report/recording-private.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macro.h"
#include "report/decoder.h"
#include "report/output.h"

#define CLOCK_TRIES 5
#define DESCRIPTOR_PATH "/proc/self/fd/%d"

/* The kernel drops the time-stamp counter from this list if it finds it unsteady. */
static enum tick_source tick_source_choose(void)
{
	g_autofree char *sources = NULL;

	g_file_get_contents("/sys/devices/system/clocksource/clocksource0/available_clocksource",
			    &sources, NULL, NULL);
	return sources && strstr(sources, "tsc ") &&
			       g_strcmp0(g_getenv("ROCREG_CLOCK"), "monotonic")
		       ? TICKS_TSC
		       : TICKS_MONOTONIC;
}

/* Takes the reading that was least disturbed. */
static struct clock_pair clock_pair_read(uint32_t source, uint64_t *realtime_ns)
{
	struct clock_pair best = { 0 };
	uint64_t shortest = UINT64_MAX;

	for (int i = 0; i < CLOCK_TRIES; i++) {
		uint64_t before = ticks_read(source);
		uint64_t monotonic = clock_ns(CLOCK_MONOTONIC);
		uint64_t realtime = clock_ns(CLOCK_REALTIME);
		uint64_t took = ticks_read(source) - before;

		if (took < shortest) {
			shortest = took;
			best = (struct clock_pair){ before + took / 2, monotonic };
			*realtime_ns = realtime;
		}
	}
	return best;
}

void recording_update_clock(struct recording *recording)
{
	uint64_t realtime_ns;

	recording->header->last = clock_pair_read(recording->header->tick_source, &realtime_ns);
}

static bool header_check(const struct session_header *header, const char *path, GError **error)
{
	if (memcmp(header->magic, SESSION_MAGIC, MAGIC_SIZE) != 0 || header->version == 0)
		return error_set(error, "%s is damaged", path);
	if (header->version > RECORDING_VERSION)
		return error_set(error, "%s is of version %u, which needs a newer rocreg", path,
				 header->version);
	return true;
}

static bool header_map(struct recording *recording, bool writable, GError **error)
{
	g_autofree char *path = g_build_filename(recording->folder, SESSION_FILE, NULL);
	int fd = open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
	void *header = MAP_FAILED;

	if (fd < 0)
		return error_set(error, "%s is not a recording: %s: %s", recording->folder, path,
				 g_strerror(errno));
	if (lseek(fd, 0, SEEK_END) >= SESSION_FILE_SIZE)
		header = mmap(NULL, SESSION_FILE_SIZE, PROT_READ | (writable ? PROT_WRITE : 0),
			      MAP_SHARED, fd, 0);
	close(fd);
	if (header == MAP_FAILED)
		return error_set(error, "%s is truncated, or cannot be mapped", path);
	recording->header = header;
	return header_check(header, path, error);
}

static struct recording *recording_new(const char *folder)
{
	struct recording *recording = g_new0(struct recording, 1);

	recording->folder = g_canonicalize_filename(folder, NULL);
	recording->location = g_strdup(recording->folder);
	recording->folder_fd = -1;
	recording->functions = decoder_functions_new();
	return recording;
}

struct recording *recording_open(const char *folder, GError **error)
{
	struct recording *recording = recording_new(folder);

	if (header_map(recording, false, error))
		return recording;
	recording_free(recording);
	return NULL;
}

static bool header_create(const struct recording *recording, GError **error)
{
	g_autofree char *path = g_build_filename(recording->folder, SESSION_FILE, NULL);
	struct session_header header = { .version = RECORDING_VERSION,
					 .tick_source = tick_source_choose() };
	char bytes[SESSION_FILE_SIZE] = { 0 };

	memcpy(header.magic, SESSION_MAGIC, MAGIC_SIZE);
	header.first = clock_pair_read(header.tick_source, &header.origin_ns);
	memcpy(bytes, &header, sizeof(header));
	return output_save(path, &(GString){ .str = bytes, .len = sizeof(bytes) }, error);
}

static char *folder_create(const char *parent, const char *place, GError **error)
{
	char *folder = g_build_filename(parent, "rocreg-XXXXXX", NULL);

	if (g_mkdtemp(folder))
		return folder;
	g_set_error(error, ROCREG_ERROR, STATUS_FAILED,
		    "cannot make a folder for records in %s: %s; set TMPDIR to another place",
		    place, g_strerror(errno));
	g_free(folder);
	return NULL;
}

static struct recording *recording_begin(struct recording *recording, GError **error)
{
	if (!header_create(recording, error) || !header_map(recording, true, error)) {
		recording_delete(recording);
		recording_free(recording);
		return NULL;
	}
	recording_update_clock(recording);
	return recording;
}

struct recording *recording_create(GError **error)
{
	g_autofree char *folder = folder_create(g_get_tmp_dir(), g_get_tmp_dir(), error);

	return folder ? recording_begin(recording_new(folder), error) : NULL;
}

struct recording *recording_create_at(int place_fd, const char *place, GError **error)
{
	g_autofree char *parent = g_strdup_printf(DESCRIPTOR_PATH, place_fd);
	g_autofree char *created = folder_create(parent, place, error);
	int fd = created ? open(created, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;

	if (created && fd < 0)
		g_set_error(error, ROCREG_ERROR, STATUS_FAILED,
			    "cannot open a new folder in %s: %s", place, g_strerror(errno));
	if (fd < 0)
		return NULL;

	g_autofree char *location = g_build_filename(place, path_basename(created), NULL);
	struct recording *recording = recording_new(location);
	g_free(recording->folder);
	recording->folder = g_strdup_printf(DESCRIPTOR_PATH, fd);
	recording->folder_fd = fd;
	return recording_begin(recording, error);
}

bool recording_hand_over(const struct recording *recording, uid_t user, gid_t group, GError **error)
{
	g_autoptr(GDir) listing = g_dir_open(recording->folder, 0, NULL);
	bool done = true;

	/* The folder comes last: until then, nobody else can put anything in it. */
	for (const char *name; done && listing && (name = g_dir_read_name(listing));)
		done = fchownat(recording->folder_fd, name, user, group, AT_SYMLINK_NOFOLLOW) == 0;
	return (done && fchown(recording->folder_fd, user, group) == 0) ||
	       error_set(error, "cannot give %s to user %u: %s", recording->location, user,
			 g_strerror(errno));
}

void recording_free(struct recording *recording)
{
	if (recording->header)
		munmap(recording->header, SESSION_FILE_SIZE);
	g_clear_pointer(&recording->streams, g_ptr_array_unref);
	g_clear_pointer(&recording->processes, g_ptr_array_unref);
	g_hash_table_unref(recording->functions);
	if (recording->folder_fd >= 0)
		close(recording->folder_fd);
	g_free(recording->location);
	g_free(recording->folder);
	g_free(recording);
}

void recording_delete(const struct recording *recording)
{
	g_autofree char *entry =
		g_build_filename(recording->folder, "..", path_basename(recording->location), NULL);
	g_autoptr(GDir) listing = g_dir_open(recording->folder, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(recording->folder, name, NULL);

		unlink(path);
	}
	rmdir(entry);
}

const char *recording_folder(const struct recording *recording)
{
	return recording->folder;
}

const char *recording_location(const struct recording *recording)
{
	return recording->location;
}

const struct session_header *recording_header(const struct recording *recording)
{
	return recording->header;
}

bool recording_check_complete(const struct recording *recording, GError **error)
{
	g_autofree char *place = g_path_get_dirname(recording->location);
	int failure = recording->header->failure;

	switch (failure) {
	case 0:
		return true;
	case FAILURE_TOO_DEEP:
		return error_set(error, "calls are missing: too many were nested in one thread");
	case FAILURE_TOO_MANY_FUNCTIONS:
		return error_set(error,
				 "calls are missing: a process has more than %u runtime functions",
				 SITE_LIMIT);
	case FAILURE_NESTED_SIGNALS:
		return error_set(error,
				 "records are missing: signal handlers were nested too deeply");
	case FAILURE_CANNOT_WRAP:
		return error_set(
			error, "calls are missing: a table or library could not be made writable");
	case ENOSPC:
	case EDQUOT:
		return error_set(
			error,
			"records are missing: the disk that holds %s is full (%s); set TMPDIR to a place with more room",
			place, g_strerror(failure));
	case EFBIG:
		return error_set(
			error,
			"records are missing: they outgrew the limit on file size; see ulimit -f");
	default:
		return error_set(error,
				 "records are missing: the program could not record in %s: %s",
				 place, g_strerror(failure));
	}
}
