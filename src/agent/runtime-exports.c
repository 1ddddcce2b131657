#include "agent/runtime-exports.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "agent/dynamic.h"
#include "agent/imports.h"
#include "agent/session.h"
#include "agent/sites.h"
#include "base/macro.h"
#include "base/objects.h"

#define REGISTER_FUNCTION "rocprofiler_register_library_api_table"

/* A runtime is known by what it defines: wheels and distributions rename its file. */
static const char *const landmarks[] = {
	"hipGetDeviceCount", "hipInit",       "hipMalloc",
	"hipMemcpy",         "hsa_init",      "roctxMarkA",
	"roctxRangePushA",   "ncclAllReduce", "rocDecCreateDecoder",
	"rocJpegCreate",
};

static const struct {
	const char *prefix;
	const char *runtime;
} families[] = {
	{ "hip", "hip" },          { "__hip", "hip_compiler" }, { "hsa_", "hsa" },
	{ "roctx", "roctx" },      { "nccl", "rccl" },          { "msccl", "rccl" },
	{ "rocDec", "rocdecode" }, { "rocJpeg", "rocjpeg" },
};

static bool library_is_runtime(const struct library *library)
{
	for (size_t i = 0; i < ARRAY_SIZE(landmarks); i++) {
		if (symbols_find(&library->symbols, landmarks[i]))
			return true;
	}
	return false;
}

static bool library_registers(const struct library *library, size_t symbol_count)
{
	for (size_t i = 0; i < symbol_count; i++) {
		if (streq(library->symbols.strings + library->symbols.table[i].st_name,
			  REGISTER_FUNCTION))
			return true;
	}
	return false;
}

/* A few of HIP's functions, hipExtModuleLaunchKernel for one, have C++ linkage. */
static struct span function_name(const char *symbol)
{
	char *name;

	if (!starts_with(symbol, "_Z") || !isdigit((unsigned char)symbol[2]))
		return span_of(symbol);
	size_t length = strtoul(symbol + 2, &name, 10);
	return (struct span){ name, strnlen(name, length) };
}

/* The prefix has to be a whole word: hiprtc and hipblas are not HIP. */
static const char *runtime_of(const char *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		size_t length = strlen(families[i].prefix);

		if (starts_with(function, families[i].prefix) &&
		    (function[length - 1] == '_' || isupper((unsigned char)function[length])))
			return families[i].runtime;
	}
	return NULL;
}

static void export_wrap(struct library *library, const ElfW(Sym) *symbol)
{
	struct span function = function_name(library->symbols.strings + symbol->st_name);
	const char *runtime = runtime_of(function.text);

	if (!runtime || !library_can_wrap(library, symbol))
		return;

	/* A library that is loaded again, wherever it lands, gets its old sites. */
	uintptr_t key =
		(uintptr_t)symbols_hash(library->object->dlpi_name) << 32 ^ symbol->st_value;
	struct site *site = site_get(key, runtime, function);
	if (!site)
		return;
	__atomic_store_n(&site->direct.next, (function_t)symbols_address(&library->symbols, symbol),
			 __ATOMIC_RELEASE);
	library_wrap(library, symbol, site_wrapper(site));
}

static void library_visit(struct library *library)
{
	if (!library_is_runtime(library))
		return;

	size_t count = dynamic_symbol_count(&library->symbols);
	if (library_registers(library, count))
		return;
	session_count_runtime();
	for (size_t i = 0; i < count; i++)
		export_wrap(library, &library->symbols.table[i]);
}

bool runtime_library_holds(const void *address)
{
	struct object_copy object;
	struct library library = { .object = &object.info };

	/* The executable's threads are the program's, even with a runtime linked in. */
	if (!objects_find(address, &object) || !*object.name ||
	    !symbols_open(&library.symbols, &object.info))
		return false;
	return library_is_runtime(&library) ||
	       library_registers(&library, dynamic_symbol_count(&library.symbols));
}

static int (*real_dladdr)(const void *address, Dl_info *info);

/* Programs find ROCm's folder by asking where one of its functions is. */
static int wrapped_dladdr(const void *address, Dl_info *info)
{
	const struct site *site = site_of_wrapper(address);

	if (!site || site->hook != &site->direct)
		return real_dladdr(address, info);

	int found = real_dladdr((const void *)site->direct.next, info);
	if (found) {
		info->dli_sname = site->label + site->name_offset;
		info->dli_saddr = (void *)address;
	}
	return found;
}

void runtime_exports_wrap(void)
{
	static const struct import imports[] = {
		{ "dladdr", (function_t)wrapped_dladdr, &real_dladdr },
	};

	imports_wrap(imports, ARRAY_SIZE(imports));
	imports_watch(library_visit);
}
