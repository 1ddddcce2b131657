#include "report/profile-file.h"

#include <string.h>

#include "report/flame.h"
#include "report/folded.h"
#include "report/mapped.h"
#include "report/output.h"
#include "report/profile-records.h"

static bool is_page(const char *path)
{
	const char *ending = strrchr(path, '.');

	return ending && g_ascii_strcasecmp(ending, ".html") == 0;
}

bool profile_save(const struct profile *profile, const char *path, GError **error)
{
	g_autoptr(GString) contents =
		is_page(path) ? flame_render(profile) : folded_render(profile);

	return output_save(path, contents, error);
}

/* The agent records CPU time alone, and in nanoseconds. */
static struct profile *load_records(const char *folder, GError **error)
{
	g_autoptr(recording_t) recording = recording_open(folder, error);
	g_autoptr(frame_names_t) names = frame_names_new(false, 0);
	struct profile_source source = { .names = names, .period = 1e6 };

	if (!recording || !recording_scan(recording, error))
		return NULL;
	return profile_from_recording(&source, recording, error);
}

static struct profile *load_one(const char *path, GError **error)
{
	struct mapped file;

	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return load_records(path, error);
	if (!mapped_open(&file, path, error))
		return NULL;

	struct profile *profile = (is_page(path) ? flame_parse : folded_parse)(
		file.start, file.end - file.start, error);
	mapped_close(&file);
	if (!profile)
		g_prefix_error(error, "cannot read %s: ", path);
	return profile;
}

struct profile *profile_load(char **paths, GError **error)
{
	static const char *const measures[] = { "CPU time", "wall time", "counts without a unit" };
	g_autoptr(profile_t) profile = load_one(paths[0], error);

	for (char **path = paths + 1; profile && *path; path++) {
		g_autoptr(profile_t) next = load_one(*path, error);

		if (!next)
			return NULL;
		if (next->clock != profile->clock) {
			(void)error_set(error, "%s holds %s and %s %s, which do not add up",
					paths[0], measures[profile->clock], *path,
					measures[next->clock]);
			return NULL;
		}
		profile->period = MIN(profile->period, next->period);
		profile_merge(profile, next);
	}
	return g_steal_pointer(&profile);
}
