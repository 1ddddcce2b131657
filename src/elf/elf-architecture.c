#include <link.h>

#include "elf/elf-file.h"

/* The linker's name for our own ELF header. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static const char *describe(const unsigned char *identity, unsigned int machine)
{
	const bool wide = identity[EI_CLASS] == ELFCLASS64;

	switch (machine) {
	case EM_X86_64:
		return wide ? "x86-64" : "x32";
	case EM_386:
		return "32-bit x86";
	case EM_AARCH64:
		return "AArch64";
	case EM_ARM:
		return "32-bit Arm";
	case EM_PPC64:
		return "64-bit PowerPC";
	case EM_RISCV:
		return "RISC-V";
	case EM_S390:
		return "IBM Z";
	case EM_AMDGPU:
		return "an AMD GPU";
	default:
		return "an unknown processor";
	}
}

const char *elf_file_architecture(const struct elf_file *file)
{
	return describe(file->header.e_ident, file->header.e_machine);
}

const char *elf_native_architecture(void)
{
	return describe(__ehdr_start.e_ident, __ehdr_start.e_machine);
}

bool elf_file_is_native(const struct elf_file *file)
{
	return file->header.e_machine == __ehdr_start.e_machine &&
	       file->header.e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS] &&
	       file->header.e_ident[EI_DATA] == __ehdr_start.e_ident[EI_DATA];
}
