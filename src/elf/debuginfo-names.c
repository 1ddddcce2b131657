#include <dwarf.h>

#include "base/macro.h"
#include "elf/debuginfo.h"
#include "elf/intern.h"

/* From the C++ runtime. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

const char *debuginfo_symbol_name(const char *symbol)
{
	static const char *const suffixes[] = { "@",           ".cold",  ".isra.",
						".constprop.", ".part.", ".lto_priv",
						".localalias", ".llvm.", "._omp_fn." };
	g_autofree char *name = g_strdup(symbol);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *suffix = strstr(name, suffixes[i]);

		if (suffix && suffix != name)
			*suffix = '\0';
	}

	g_autofree char *demangled =
		starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
	return intern(demangled ? demangled : name);
}

static const char *die_text(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *debuginfo_die_name(Dwarf_Die *die)
{
	const char *linkage = die_text(die, DW_AT_linkage_name);

	if (!linkage)
		linkage = die_text(die, DW_AT_MIPS_linkage_name);
	if (linkage && starts_with(linkage, "_Z"))
		return debuginfo_symbol_name(linkage);
	return intern(die_text(die, DW_AT_name));
}
