#include "elf/debuginfo.h"

#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/macro.h"
#include "elf/intern.h"

/* Deeper than any compiler nests scopes; damaged DWARF might go on for ever. */
#define NESTING_LIMIT 256

/* libdw's own searches by address are linear, or need .debug_aranges, which Clang leaves out. */
struct extent {
	uint64_t start, end;
	union {
		const char *symbol;
		struct unit *unit;
		Dwarf_Die function;
	};
};

struct unit {
	Dwarf_Die die;
	Dwarf_Die scopes;  /* another DIE where the DWARF is split */
	GArray *functions; /* made on first use */
};

struct debuginfo {
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_Addr dwarf_bias;
	GArray *symbols;
	GArray *unit_extents;
	GPtrArray *units;
	GArray *frames;
};

static GArray *extents_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct extent));
}

static int extent_compare(const void *first, const void *second)
{
	const struct extent *a = first, *b = second;

	return (a->start > b->start) - (a->start < b->start);
}

/* How many start at or before `address`. */
static guint extents_count_to(GArray *extents, uint64_t address)
{
	guint low = 0, high = extents->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (g_array_index(extents, struct extent, middle).start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct extent *extents_find(GArray *extents, uint64_t address)
{
	guint low = extents_count_to(extents, address);

	if (low == 0 || address >= g_array_index(extents, struct extent, low - 1).end)
		return NULL;
	return &g_array_index(extents, struct extent, low - 1);
}

static void extents_add_ranges(GArray *extents, Dwarf_Die *die, struct extent extent)
{
	Dwarf_Addr base;

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(die, at, &base, &extent.start, &extent.end)) > 0;) {
		/* The linker moves the code that it has discarded to 0. */
		if (extent.start != 0 && extent.start < extent.end)
			g_array_append_val(extents, extent);
	}
}

static Dwarf_Word die_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Of several names for one address the plainest sorts last, where extents_find() lands. */
static int symbol_compare(const void *first, const void *second)
{
	const struct extent *a = first, *b = second;

	if (a->start != b->start)
		return extent_compare(a, b);
	if (strspn(a->symbol, "_") != strspn(b->symbol, "_"))
		return strspn(a->symbol, "_") < strspn(b->symbol, "_") ? 1 : -1;
	if (strcspn(a->symbol, "@") != strcspn(b->symbol, "@"))
		return strcspn(a->symbol, "@") < strcspn(b->symbol, "@") ? 1 : -1;
	return strcmp(b->symbol, a->symbol);
}

static void symbols_load(struct debuginfo *info)
{
	int count = dwfl_module_getsymtab(info->module);

	for (int i = 1; i < count; i++) {
		struct extent extent;
		GElf_Word section;
		GElf_Sym symbol;

		extent.symbol = dwfl_module_getsym_info(info->module, i, &symbol, &extent.start,
							&section, NULL, NULL);
		if (!extent.symbol || section == SHN_UNDEF || symbol.st_size == 0 ||
		    (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
			continue;
		if (!__builtin_add_overflow(extent.start, symbol.st_size, &extent.end))
			g_array_append_val(info->symbols, extent);
	}
	g_array_sort(info->symbols, symbol_compare);
}

static void units_load(struct debuginfo *info)
{
	Dwarf *dwarf = dwfl_module_getdwarf(info->module, &info->dwarf_bias);
	struct unit found = { 0 };
	Dwarf_CU *at = NULL;
	uint8_t type;

	while (dwarf &&
	       dwarf_get_units(dwarf, at, &at, NULL, &type, &found.die, &found.scopes) == 0) {
		struct unit *unit = g_new(struct unit, 1);

		if (type != DW_UT_skeleton || !found.scopes.cu)
			found.scopes = found.die;
		*unit = found;
		g_ptr_array_add(info->units, unit);
		extents_add_ranges(info->unit_extents, &unit->die, (struct extent){ .unit = unit });
	}
	g_array_sort(info->unit_extents, extent_compare);
}

static void unit_free(void *data)
{
	struct unit *unit = data;

	g_clear_pointer(&unit->functions, g_array_unref);
	g_free(unit);
}

/* Functions lie in namespaces, classes and other functions too. */
static void unit_load_functions(struct unit *unit)
{
	Dwarf_Die path[NESTING_LIMIT];
	int depth = dwarf_child(&unit->scopes, &path[0]) == 0 ? 0 : -1;

	unit->functions = extents_new();
	while (depth >= 0) {
		Dwarf_Die *die = &path[depth];
		int tag = dwarf_tag(die);

		if (tag == DW_TAG_subprogram)
			extents_add_ranges(unit->functions, die,
					   (struct extent){ .function = *die });
		if (tag != DW_TAG_inlined_subroutine && depth + 1 < NESTING_LIMIT &&
		    dwarf_child(die, die + 1) == 0) {
			depth++;
			continue;
		}
		while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]) != 0)
			depth--;
	}
	g_array_sort(unit->functions, extent_compare);
}

static bool scope_enter(Dwarf_Die *scope, Dwarf_Addr address)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, address) == 1) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* `frames` holds the outermost function. Each inlined call gives it a line, and a new innermost. */
static void frames_add_inlined(GArray *frames, struct unit *unit, Dwarf_Addr address)
{
	struct source_frame *outermost = (struct source_frame *)(void *)frames->data;
	Dwarf_Files *files = NULL;

	if (!unit->functions)
		unit_load_functions(unit);
	const struct extent *function = extents_find(unit->functions, address);
	if (!function)
		return;

	Dwarf_Die scope = function->function;
	if (!outermost->function)
		outermost->function = debuginfo_die_name(&scope);
	dwarf_getsrcfiles(&unit->scopes, &files, NULL);
	for (int depth = 0; depth < NESTING_LIMIT && scope_enter(&scope, address); depth++) {
		struct source_frame *caller = &g_array_index(frames, struct source_frame, 0);
		struct source_frame callee = { .function = debuginfo_die_name(&scope) };

		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine || !callee.function)
			continue;
		caller->file = intern(
			dwarf_filesrc(files, die_number(&scope, DW_AT_call_file), NULL, NULL));
		caller->line = (int)die_number(&scope, DW_AT_call_line);
		g_array_prepend_val(frames, callee);
	}
}

static void extents_load(struct debuginfo *info)
{
	if (info->symbols)
		return;
	info->symbols = extents_new();
	symbols_load(info);
	units_load(info);
}

const GArray *debuginfo_lookup(struct debuginfo *info, uint64_t address)
{
	extents_load(info);

	const struct extent *symbol = extents_find(info->symbols, address);
	struct source_frame frame = { .function = symbol ? debuginfo_symbol_name(symbol->symbol)
							 : NULL };

	g_array_set_size(info->frames, 0);
	g_array_append_val(info->frames, frame);
	address -= info->dwarf_bias;
	const struct extent *extent = extents_find(info->unit_extents, address);
	if (!extent)
		return info->frames;

	frames_add_inlined(info->frames, extent->unit, address);
	struct source_frame *innermost = &g_array_index(info->frames, struct source_frame, 0);
	Dwarf_Line *row = dwarf_getsrc_die(&extent->unit->die, address);
	if (row && dwarf_lineno(row, &innermost->line) == 0)
		innermost->file = intern(dwarf_linesrc(row, NULL, NULL));
	return info->frames;
}

bool debuginfo_next_function(struct debuginfo *info, uint64_t address, uint64_t *start,
			     uint64_t *end)
{
	extents_load(info);

	const struct extent *symbol = extents_find(info->symbols, address);
	guint next = extents_count_to(info->symbols, address);
	if (!symbol && next == info->symbols->len)
		return false;
	if (!symbol)
		symbol = &g_array_index(info->symbols, struct extent, next);
	*start = symbol->start;
	*end = symbol->end;
	return *end > address;
}

static uint64_t next_row_start(struct unit *unit, Dwarf_Addr address)
{
	uint64_t next = UINT64_MAX;
	size_t low = 0, high;
	Dwarf_Lines *rows;

	if (dwarf_getsrclines(&unit->die, &rows, &high) != 0)
		return next;
	/* libdw has sorted them by address. */
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		Dwarf_Addr start = 0;

		dwarf_lineaddr(dwarf_onesrcline(rows, middle), &start);
		if (start <= address) {
			low = middle + 1;
		} else {
			high = middle;
			next = start;
		}
	}
	return next;
}

/* Lowers `next` to where one of the scope's children begins or ends after `address`. */
static uint64_t next_child_edge(Dwarf_Die *scope, Dwarf_Addr address, uint64_t next)
{
	Dwarf_Addr base, start, end;
	Dwarf_Die child;

	for (int done = dwarf_child(scope, &child); !done; done = dwarf_siblingof(&child, &child)) {
		for (ptrdiff_t at = 0; (at = dwarf_ranges(&child, at, &base, &start, &end)) > 0;) {
			if (end > address)
				next = MIN(next, start > address ? start : end);
		}
	}
	return next;
}

uint64_t debuginfo_next_change(struct debuginfo *info, uint64_t address)
{
	extents_load(info);
	address -= info->dwarf_bias;

	const struct extent *extent = extents_find(info->unit_extents, address);
	if (!extent)
		return UINT64_MAX;
	if (!extent->unit->functions)
		unit_load_functions(extent->unit);

	/* GCC lets a row run on past the end of an inlined call. */
	const struct extent *function = extents_find(extent->unit->functions, address);
	uint64_t next = MIN(next_row_start(extent->unit, address), extent->end);
	Dwarf_Die scope = function ? function->function : (Dwarf_Die){ 0 };
	for (int depth = 0; function && depth < NESTING_LIMIT; depth++) {
		next = next_child_edge(&scope, address, next);
		if (!scope_enter(&scope, address))
			break;
	}
	return next + info->dwarf_bias;
}

static bool has_build_id(Dwfl_Module *module, const uint8_t *wanted, size_t size)
{
	const unsigned char *found;
	GElf_Addr address;

	return dwfl_module_build_id(module, &found, &address) >= (int)size &&
	       memcmp(found, wanted, size) == 0;
}

/* Returns null, or the reason for failure. */
static const char *module_load(struct debuginfo *info, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return g_strerror(errno);
	/* Some distributions set this, and libdw would then download gigabytes without a word. */
	g_unsetenv("DEBUGINFOD_URLS");
	info->session = dwfl_begin(&callbacks);
	info->module = dwfl_report_elf(info->session, path, path, fd, 0, true);
	if (!info->module) {
		close(fd);
		return dwfl_errmsg(-1);
	}
	dwfl_report_end(info->session, NULL, NULL);
	return NULL;
}

struct debuginfo *debuginfo_open(const char *path, const uint8_t *build_id, size_t build_id_size,
				 GError **error)
{
	struct debuginfo *info = g_new0(struct debuginfo, 1);

	info->unit_extents = extents_new();
	info->units = g_ptr_array_new_with_free_func(unit_free);
	info->frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));

	const char *problem = module_load(info, path);
	if (!problem && build_id_size > 0 && !has_build_id(info->module, build_id, build_id_size))
		problem = "it has been replaced by another build";
	if (!problem)
		return info;
	g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot read the names in %s: %s",
		    path, problem);
	debuginfo_close(info);
	return NULL;
}

Dwfl_Module *debuginfo_module(const struct debuginfo *info)
{
	return info->module;
}

void debuginfo_close(struct debuginfo *info)
{
	g_clear_pointer(&info->symbols, g_array_unref);
	g_array_unref(info->unit_extents);
	g_ptr_array_unref(info->units);
	g_array_unref(info->frames);
	dwfl_end(info->session);
	g_free(info);
}
