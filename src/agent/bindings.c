#include "agent/bindings.h"

#include "agent/dynamic.h"
#include "agent/session.h"
#include "base/macro.h"
#include "base/objects.h"

#define BINDING_LIMIT (SITE_LIMIT + 1024)

struct binding {
	ElfW(Sym) *symbol;  /* in the defining object, which may have been unloaded since */
	uintptr_t from, to; /* what imports hold, and what they should */
	uint32_t name_hash; /* as two names can share an address */
	bool loaded;
};

static struct binding bindings[BINDING_LIMIT];
static size_t count;
static size_t applied;

struct rebinding {
	const struct binding *first, *end;
	struct address_range from;
	struct symbols symbols;
	struct patch patch;
};

/* Only words that hold the right address are touched. An unbound one will find the export. */
__attribute__((no_sanitize("address", "thread"))) static void
rebind_slot(uintptr_t *slot, const ElfW(Sym) *symbol, void *data)
{
	struct rebinding *rebinding = data;
	uintptr_t value = __atomic_load_n(slot, __ATOMIC_RELAXED);

	if (!range_contains(rebinding->from, (void *)value))
		return;
	for (const struct binding *binding = rebinding->first; binding < rebinding->end;
	     binding++) {
		if (binding->from != value ||
		    binding->name_hash !=
			    symbols_hash(rebinding->symbols.strings + symbol->st_name))
			continue;
		if (!patch_word(&rebinding->patch, slot, value, binding->to))
			session_fail(FAILURE_CANNOT_WRAP);
		return;
	}
}

static int rebind_object(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	struct rebinding *rebinding = data;

	/* The agent's own calls go straight to the real functions. */
	if (object_segment(object, bindings) || !symbols_open(&rebinding->symbols, object))
		return 0;
	rebinding->patch = (struct patch){ .object = object };
	dynamic_walk_imports(&rebinding->symbols, rebind_slot, rebinding);
	patch_finish(&rebinding->patch);
	return 0;
}

void bindings_apply(void)
{
	struct rebinding rebinding = { .first = bindings + applied,
				       .end = bindings + count,
				       .from.start = UINTPTR_MAX };

	if (applied == count)
		return;
	for (; applied < count; applied++) {
		uintptr_t from = bindings[applied].from;

		if (from < rebinding.from.start)
			rebinding.from.start = from;
		if (from >= rebinding.from.end)
			rebinding.from.end = from + 1;
	}
	objects_walk(rebind_object, &rebinding);
}

/* A symbol's value is added to the object's base, so it can name any address at all. */
static bool export_move(struct patch *patch, const struct binding *binding)
{
	uintptr_t base = patch->object->dlpi_addr;

	return patch_word(patch, &binding->symbol->st_value, binding->from - base,
			  binding->to - base);
}

void library_wrap(struct library *library, const ElfW(Sym) *symbol, function_t wrapper)
{
	struct binding binding = {
		.symbol = (ElfW(Sym) *)symbol,
		.from = (uintptr_t)symbols_address(&library->symbols, symbol),
		.to = (uintptr_t)wrapper,
		.name_hash = symbols_hash(library->symbols.strings + symbol->st_name),
	};

	if (count == BINDING_LIMIT)
		session_fail(FAILURE_TOO_MANY_FUNCTIONS);
	else if (!export_move(&library->patch, &binding))
		session_fail(FAILURE_CANNOT_WRAP);
	else
		bindings[count++] = binding;
}

bool library_can_wrap(const struct library *library, const ElfW(Sym) *symbol)
{
	return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
	       object_segment(library->object, symbols_address(&library->symbols, symbol));
}

bool bindings_have_wrapper(function_t wrapper)
{
	for (size_t i = 0; i < count; i++) {
		if (bindings[i].to == (uintptr_t)wrapper)
			return true;
	}
	return false;
}

static int mark_loaded(struct dl_phdr_info *object, UNUSED size_t size, UNUSED void *data)
{
	struct address_range range = object_range(object);

	for (struct binding *binding = bindings; binding < bindings + count; binding++) {
		if (range_contains(range, binding->symbol) &&
		    object_segment(object, binding->symbol))
			binding->loaded =
				object->dlpi_addr + binding->symbol->st_value == binding->to;
	}
	return 0;
}

void bindings_forget_unloaded(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		bindings[i].loaded = false;
	objects_walk(mark_loaded, NULL);
	for (size_t i = 0; i < count; i++) {
		if (bindings[i].loaded)
			bindings[kept++] = bindings[i];
	}
	count = applied = kept;
}

static int move_exports(struct dl_phdr_info *object, UNUSED size_t size, UNUSED void *data)
{
	struct address_range range = object_range(object);
	struct patch patch = { .object = object };

	for (const struct binding *binding = bindings; binding < bindings + count; binding++) {
		if (range_contains(range, binding->symbol))
			export_move(&patch, binding);
	}
	patch_finish(&patch);
	return 0;
}

void bindings_undo(void)
{
	bindings_forget_unloaded();
	for (struct binding *binding = bindings; binding < bindings + count; binding++) {
		uintptr_t original = binding->from;

		binding->from = binding->to;
		binding->to = original;
	}
	objects_walk(move_exports, NULL);
	applied = 0;
	bindings_apply();
	count = applied = 0;
}
