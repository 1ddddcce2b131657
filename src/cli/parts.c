#include "cli/parts.h"

char *part_find(const char *name, GError **error)
{
	static const char *const places[] = { BIN_TO_LIB, "../lib" /* the build tree */ };
	g_autofree char *self = g_file_read_link("/proc/self/exe", error);

	if (!self)
		return NULL;

	g_autofree char *bin = g_path_get_dirname(self);
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *folder = g_canonicalize_filename(places[i], bin);
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	g_set_error(error, ROCREG_ERROR, STATUS_FAILED,
		    "the installation is incomplete: %s is not in %s/" BIN_TO_LIB, name, bin);
	return NULL;
}
