#include "cli/doctor/loader.h"

#include "elf/elf-loader.h"
#include "elf/intern.h"

struct listing {
	const struct patient *patient;
	struct dependencies *result;
};

static struct elf_search search_of(const struct patient *patient)
{
	/* The loader reads it once, when the program starts. */
	const char *path = g_environ_getenv(patient->first_environment, "LD_LIBRARY_PATH");

	return (struct elf_search){
		.folder = g_file_test(patient->folder, G_FILE_TEST_IS_DIR) ? patient->folder : "/",
		.library_path = path ? path : "",
	};
}

static bool can_list(const struct library *library)
{
	return library && library->file && elf_loader_can_list(library->file);
}

static void note_dependency(const char *name, const char *found, void *data)
{
	const struct listing *listing = data;

	if (found)
		g_ptr_array_add(listing->result->libraries,
				(void *)library_at(patient_path(listing->patient, found)));
	else
		g_ptr_array_add(listing->result->missing, (void *)intern(name));
}

const struct dependencies *loader_list(const struct patient *patient, const struct library *library)
{
	static GHashTable *known;
	const struct elf_search search = search_of(patient);
	const char *key = phrase("%s\n%s\n%s", library->path, search.folder, search.library_path);
	struct listing listing = { patient, NULL };

	if (!known)
		known = g_hash_table_new(NULL, NULL);
	if (g_hash_table_contains(known, key))
		return g_hash_table_lookup(known, key);
	listing.result = g_new(struct dependencies, 1);
	*listing.result = (struct dependencies){ g_ptr_array_new(), g_ptr_array_new(), NULL };
	g_hash_table_insert(known, (void *)key, listing.result);
	if (can_list(library) && !patient->has_foreign_root)
		listing.result->error = phrase_take(
			elf_loader_list(&search, library->opened_as, note_dependency, &listing));
	return listing.result;
}

const char *loader_find(const struct patient *patient, const char *name)
{
	const struct elf_search search = search_of(patient);

	return phrase_take(elf_loader_find(
		&search, can_list(patient->program) ? patient->program->path : NULL, name));
}
