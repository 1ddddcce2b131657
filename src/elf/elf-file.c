#include "elf/elf-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/macro.h"
#include "elf/elf-dynamic.h"

/* clang-format off */
G_DEFINE_QUARK(rocreg-elf-file-error, elf_file_error)
/* clang-format on */

static bool fail(const struct elf_file *file, GError **error, enum elf_file_error code,
		 const char *what)
{
	g_set_error(error, ELF_FILE_ERROR, code, "%s %s", file->name, what);
	return false;
}

static bool fail_damaged(const struct elf_file *file, GError **error, const char *part)
{
	g_set_error(error, ELF_FILE_ERROR, ELF_FILE_ERROR_DAMAGED,
		    "%s is damaged: its %s cannot be read", file->name, part);
	return false;
}

static bool check_extent(const struct elf_file *file, uint64_t offset, uint64_t length,
			 const char *part, GError **error)
{
	size_t size = 0;

	elf_rawfile(file->elf, &size);
	if (!length || (offset <= size && length <= size - offset))
		return true;
	g_set_error(error, ELF_FILE_ERROR, ELF_FILE_ERROR_DAMAGED,
		    "%s is truncated or damaged: it ends after %zu bytes, before the end of %s",
		    file->name, size, part);
	return false;
}

static bool read_header(struct elf_file *file, GError **error)
{
	const GElf_Ehdr *header = &file->header;
	size_t size = 0;
	const char *bytes = file->elf ? elf_rawfile(file->elf, &size) : NULL;

	if (file->elf && elf_kind(file->elf) == ELF_K_AR)
		return fail(file, error, ELF_FILE_ERROR_NOT_ELF,
			    "is a static archive, not a shared library");
	if (file->elf && (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0))
		return fail(file, error, ELF_FILE_ERROR_NOT_ELF,
			    size ? "is not an ELF file" : "is empty");
	if (!gelf_getehdr(file->elf, &file->header))
		return fail(file, error, ELF_FILE_ERROR_DAMAGED,
			    "is truncated or damaged: its ELF header cannot be read");
	/* libelf takes tables that lie past the end for absent ones. */
	return check_extent(file, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize,
			    "its program headers", error) &&
	       check_extent(file, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize,
			    "its section headers", error);
}

static bool read_interpreter(struct elf_file *file, const GElf_Phdr *segment, GError **error)
{
	/* The offset of an empty segment has not been checked. */
	const char *path =
		segment->p_filesz ? elf_rawfile(file->elf, NULL) + segment->p_offset : NULL;

	if (!path || !memchr(path, '\0', segment->p_filesz))
		return fail_damaged(file, error, "interpreter's name");
	file->interpreter = path;
	return true;
}

static bool read_segments(struct elf_file *file, bool is_debug_file, GError **error)
{
	GElf_Phdr dynamic = { 0 };
	bool has_load = false;
	size_t count;

	if (elf_getphdrnum(file->elf, &count) != 0)
		return fail_damaged(file, error, "program headers");
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(file->elf, (int)i, &segment))
			return fail_damaged(file, error, "program headers");
		if (segment.p_type == PT_LOAD && !has_load)
			file->first_address = segment.p_vaddr - segment.p_offset;
		if (segment.p_type == PT_LOAD)
			file->memory_size = segment.p_vaddr + segment.p_memsz - file->first_address;
		has_load |= segment.p_type == PT_LOAD;
		if (is_debug_file)
			continue;
		if (!check_extent(file, segment.p_offset, segment.p_filesz, "a segment", error) ||
		    (segment.p_type == PT_INTERP && !read_interpreter(file, &segment, error)))
			return false;
		if (segment.p_type == PT_DYNAMIC)
			dynamic = segment;
	}
	if (file->kind != ELF_KIND_OTHER && !has_load)
		return fail_damaged(file, error, "program headers");
	if (dynamic.p_type ? !elf_dynamic_read(file, &dynamic) : file->kind == ELF_KIND_LIBRARY)
		return fail_damaged(file, error, "dynamic section");
	return true;
}

static bool read_symbols(struct elf_file *file, Elf_Scn *section, const GElf_Shdr *header,
			 struct elf_symbol_table *table)
{
	table->symbols = elf_getdata(section, NULL);
	table->names = elf_getdata(elf_getscn(file->elf, header->sh_link), NULL);
	if (!table->symbols || !table->names || !table->names->d_buf)
		return false;
	table->count = table->symbols->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	return true;
}

static bool read_sections(struct elf_file *file, bool *is_debug_file, GError **error)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			return fail_damaged(file, error, "section headers");
		/* Such a file keeps the headers of its code, without the bytes. */
		*is_debug_file |= header.sh_type == SHT_NOBITS && header.sh_flags & SHF_EXECINSTR &&
				  !(header.sh_flags & SHF_WRITE);
		if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)
			continue;
		if (!read_symbols(file, section, &header,
				  header.sh_type == SHT_SYMTAB ? &file->all_symbols
							       : &file->dynamic_symbols))
			return fail_damaged(file, error, "symbol table");
	}
	return true;
}

static bool read_all(struct elf_file *file, GError **error)
{
	bool is_debug_file = false;

	if (!read_header(file, error) || !read_sections(file, &is_debug_file, error))
		return false;
	if (is_debug_file || (file->header.e_type != ET_DYN && file->header.e_type != ET_EXEC))
		file->kind = ELF_KIND_OTHER;
	else
		file->kind = file->header.e_type == ET_EXEC ? ELF_KIND_PROGRAM : ELF_KIND_LIBRARY;
	return read_segments(file, is_debug_file, error);
}

/* Takes over `elf`, which is null if libelf has refused the bytes. */
static struct elf_file *elf_file_new(Elf *elf, const char *name, GError **error)
{
	struct elf_file *file = g_new0(struct elf_file, 1);

	file->name = g_strdup(name);
	file->elf = elf;
	file->needed = g_ptr_array_new();
	if (read_all(file, error))
		return file;
	elf_file_free(file);
	return NULL;
}

struct elf_file *elf_file_parse(void *bytes, size_t size, const char *name, GError **error)
{
	elf_version(EV_CURRENT);
	return elf_file_new(elf_memory(bytes, size), name, error);
}

struct elf_file *elf_file_open_as(const char *path, const char *name, GError **error)
{
	/* Opening a named pipe would otherwise wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct elf_file *file = NULL;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0) {
		int number = errno;

		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number),
			    "%s cannot be opened: %s", name, g_strerror(number));
	} else if (!S_ISREG(status.st_mode)) {
		g_set_error(error, ELF_FILE_ERROR, ELF_FILE_ERROR_NOT_ELF, "%s is %s", name,
			    S_ISDIR(status.st_mode) ? "a folder, not a file"
						    : "not a regular file");
	} else {
		elf_version(EV_CURRENT);
		file = elf_file_new(elf_begin(fd, ELF_C_READ_MMAP, NULL), name, error);
	}
	/* All of it is mapped or read by now, and callers keep hundreds of files open. */
	if (file)
		elf_cntl(file->elf, ELF_C_FDDONE);
	if (fd >= 0)
		close(fd);
	return file;
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
	return elf_file_open_as(path, path, error);
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	g_ptr_array_unref(file->needed);
	g_free(file->name);
	g_free(file);
}
