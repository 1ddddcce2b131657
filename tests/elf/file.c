/* The reader of ELF files, on sound, foreign and damaged ones. */
#include "elf/elf-file.h"
#include "support/support.h"

#define SPECIMEN BUILD_DIR "/tests/fixtures/libelf-specimen.so"

static char *read_specimen(size_t *size)
{
	char *bytes = NULL;

	assert_true(g_file_get_contents(SPECIMEN, &bytes, size, NULL));
	return bytes;
}

static bool has_hidden_function(const struct elf_file *file)
{
	struct elf_symbol symbol;

	for (size_t cursor = 0; elf_symbol_table_next(&file->all_symbols, &cursor, &symbol);) {
		if (streq(symbol.name, "specimen_hidden"))
			return symbol.is_defined && symbol.is_function && !symbol.is_visible;
	}
	return false;
}

static void check_dynamic_facts(const struct elf_file *file)
{
	struct elf_symbol symbol;

	assert_non_null(file);
	assert_int_equal(file->kind, ELF_KIND_LIBRARY);
	assert_string_equal(file->soname, "libelf-specimen.so");
	assert_true(g_ptr_array_find_with_equal_func(file->needed, "libc.so.6", g_str_equal, NULL));
	assert_true(elf_file_exports(file, "specimen_exported", &symbol));
	assert_true(symbol.is_function && symbol.address && symbol.size);
	assert_false(elf_file_exports(file, "specimen_hidden", NULL));
	assert_false(elf_file_exports(file, "getppid", NULL));
	assert_true(elf_file_imports(file, "getppid"));
	assert_false(elf_file_imports(file, "specimen_exported"));
}

static void reads_a_library(UNUSED void **state)
{
	g_autoptr(elf_file_t) file = elf_file_open(SPECIMEN, NULL);

	check_dynamic_facts(file);
	assert_true(has_hidden_function(file));
	assert_true(elf_file_is_native(file));
	assert_string_equal(elf_file_architecture(file), elf_native_architecture());
}

static void reads_a_library_without_section_headers(UNUSED void **state)
{
	g_autoptr(elf_file_t) whole = elf_file_open(SPECIMEN, NULL);
	size_t size;
	g_autofree Elf64_Ehdr *header = (void *)read_specimen(&size);
	g_autoptr(elf_file_t) file = NULL;

	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	file = elf_file_parse(header, size, "bare", NULL);
	check_dynamic_facts(file);
	assert_int_equal(file->dynamic_symbols.count, whole->dynamic_symbols.count);
	assert_false(has_hidden_function(file));
}

static void tells_programs_and_debug_files_from_libraries(UNUSED void **state)
{
	g_autoptr(elf_file_t) program = elf_file_open("/proc/self/exe", NULL);
	g_autoptr(elf_file_t) debug = NULL;

	assert_int_equal(program->kind, ELF_KIND_PROGRAM);
	assert_contains(program->interpreter, "/ld-");
	must_run("objcopy --only-keep-debug \"$FIXTURES/libelf-specimen.so\" debug");
	debug = elf_file_open("debug", NULL);
	assert_non_null(debug);
	assert_int_equal(debug->kind, ELF_KIND_OTHER);
	assert_true(has_hidden_function(debug));
}

static void names_a_foreign_architecture(UNUSED void **state)
{
	size_t size;
	g_autofree Elf64_Ehdr *header = (void *)read_specimen(&size);
	g_autoptr(elf_file_t) file = NULL;

	header->e_machine = EM_S390;
	file = elf_file_parse(header, size, "foreign", NULL);
	assert_false(elf_file_is_native(file));
	assert_string_equal(elf_file_architecture(file), "IBM Z");
}

static void says_why_a_file_is_unusable(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "absent", "absent cannot be opened: No such file or directory" },
		{ "folder", "folder is a folder, not a file" },
		{ "pipe", "pipe is not a regular file" },
		{ "empty", "empty is empty" },
		{ "script", "script is not an ELF file" },
		{ "archive", "archive is a static archive" },
		{ "cut", "cut is truncated or damaged: it ends after 3000 bytes" },
	};

	must_run("mkdir folder; mkfifo pipe; : >empty; echo 'INPUT(-lm)' >script; "
		 "ar rc archive script; head -c 3000 \"$FIXTURES/libelf-specimen.so\" >cut");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autoptr(GError) error = NULL;

		assert_null(elf_file_open(cases[i][0], &error));
		assert_contains(error->message, cases[i][1]);
	}
}

static void refuses_every_truncation(UNUSED void **state)
{
	size_t size;
	g_autofree char *bytes = read_specimen(&size);

	for (size_t kept = SELFMAG; kept < size; kept += kept < 1024 ? 1 : 61) {
		g_autofree char *cut = g_memdup2(bytes, kept);
		g_autoptr(GError) error = NULL;

		assert_null(elf_file_parse(cut, kept, "cut", &error));
		assert_contains(error->message, "cut is truncated");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(reads_a_library),
		TEST(reads_a_library_without_section_headers),
		TEST(tells_programs_and_debug_files_from_libraries),
		TEST(names_a_foreign_architecture),
		TEST(says_why_a_file_is_unusable),
		TEST(refuses_every_truncation),
	};

	return RUN_TESTS(tests, argc, argv);
}
