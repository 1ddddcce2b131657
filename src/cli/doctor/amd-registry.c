/*
 * AMD's shim keeps no journal, but it does keep the very pointer to the name that each runtime has
 * given it. A pointer from its static data to such a name, inside a runtime, shows a registration.
 * It keeps the SDK's entry point there too, once it has started the SDK.
 * Finding none proves nothing: another version may keep them elsewhere.
 */
#include "base/remote.h"
#include "cli/doctor/examine.h"

#define TABLE_NAMES "hsa hip roctx hip_compiler rccl rocdecode rocjpeg hipFile rocshmem"

enum {
	DATA_SIZE_MAX = 1 << 22
};

static struct image *runtime_at(const struct patient *patient, uintptr_t address)
{
	FOR_EACH (struct image, image, patient->images) {
		if (!image->library->registers)
			continue;
		if (address - image->start < image->library->file->memory_size)
			return image;
	}
	return NULL;
}

static void follow_pointer(struct patient *patient, uintptr_t pointer)
{
	struct image *runtime = runtime_at(patient, pointer);
	char name[16] = "";

	FOR_EACH (const struct image, image, patient->images)
		patient->amd_shim_has_sdk |=
			image->library->is_sdk &&
			pointer == image->start + image->library->sdk_entry_offset;
	if (!runtime || remote_read(patient->pid, (const void *)pointer, name, sizeof(name) - 1) ||
	    span_find_word(span_of(name), TABLE_NAMES) < 0)
		return;
	patient->amd_shim_has_tables = true;
	if (!phrase_list_has(runtime->amd_tables, name))
		runtime->amd_tables = phrase_append(runtime->amd_tables, name);
}

static void search_data(struct patient *patient, const struct image *shim)
{
	const struct elf_file *file = shim->library->file;
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(file->elf, i, &segment); i++) {
		const uintptr_t start = shim->start + segment.p_vaddr - file->first_address;
		const size_t count = MIN(segment.p_memsz, DATA_SIZE_MAX) / sizeof(uintptr_t);
		g_autofree uintptr_t *words = NULL;

		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W))
			continue;
		words = g_malloc_n(count, sizeof(*words));
		if (remote_read(patient->pid, (const void *)(start & -sizeof(*words)), words,
				count * sizeof(*words)) != 0)
			continue;
		for (size_t at = 0; at < count; at++)
			follow_pointer(patient, words[at]);
	}
}

void examine_amd_registry(struct patient *patient)
{
	FOR_EACH (const struct image, image, patient->images) {
		if (image->library->shim == SHIM_AMD)
			search_data(patient, image);
	}
}
