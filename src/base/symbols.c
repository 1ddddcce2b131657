#include "base/symbols.h"

#include "base/macro.h"
#include "base/objects.h"

struct gnu_hash {
	uint32_t bucket_count;
	uint32_t first_symbol;
	uint32_t filter_words;
	uint32_t filter_shift;
	ElfW(Addr) filter[]; /* then the buckets, then one chain word per symbol */
};

struct sysv_hash {
	uint32_t bucket_count;
	uint32_t symbol_count;
	uint32_t buckets[]; /* then one chain word per symbol */
};

static const ElfW(Dyn) *find_dynamic(const struct dl_phdr_info *object)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
			return (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
	}
	return NULL;
}

/* Fills in all that follows `base` and `dynamic`. */
static bool read_dynamic(struct symbols *symbols)
{
	symbols->table = NULL;
	symbols->strings = NULL;
	symbols->gnu_hash = NULL;
	symbols->sysv_hash = NULL;

	for (const ElfW(Dyn) *entry = symbols->dynamic; entry && entry->d_tag; entry++) {
		if (entry->d_tag == DT_SYMTAB)
			symbols->table = symbols_pointer(symbols, entry);
		else if (entry->d_tag == DT_STRTAB)
			symbols->strings = symbols_pointer(symbols, entry);
		else if (entry->d_tag == DT_GNU_HASH)
			symbols->gnu_hash = symbols_pointer(symbols, entry);
		else if (entry->d_tag == DT_HASH)
			symbols->sysv_hash = symbols_pointer(symbols, entry);
		if (symbols->table && symbols->strings && symbols->gnu_hash)
			return true;
	}
	return symbols->table && symbols->strings && symbols->sysv_hash;
}

bool symbols_open(struct symbols *symbols, const struct dl_phdr_info *object)
{
	symbols->base = object->dlpi_addr;
	symbols->dynamic = find_dynamic(object);
	return read_dynamic(symbols);
}

/* Each object is a chain of cache and TLB misses. In batches, they are followed side by side. */
enum {
	BATCH = 16,
	CACHE_LINE = 64,
	DYNAMIC_LINES = 3
};

struct walk {
	symbols_visit_fn *visit;
	void *data;
	size_t skipped;
	size_t count;
	size_t queued;
	struct symbols queue[BATCH];
};

static void visit_queue(struct walk *walk)
{
	struct symbols *end = walk->queue;

	for (size_t i = 0; i < walk->queued; i++) {
		end->base = walk->queue[i].base;
		end->dynamic = walk->queue[i].dynamic;
		if (read_dynamic(end))
			__builtin_prefetch(end++->gnu_hash);
	}
	for (const struct symbols *symbols = walk->queue; symbols < end; symbols++)
		walk->visit(symbols, walk->data);
	walk->queued = 0;
}

static void enqueue(struct walk *walk, uintptr_t base, const ElfW(Dyn) *dynamic)
{
	for (int line = 0; line < DYNAMIC_LINES; line++)
		__builtin_prefetch((const void *)((uintptr_t)dynamic + CACHE_LINE * line));
	walk->queue[walk->queued].base = base;
	walk->queue[walk->queued].dynamic = dynamic;
	if (++walk->queued == BATCH)
		visit_queue(walk);
}

/* The list that the executable offers to debuggers. Only glibc keeps it still during a walk. */
static const struct link_map *debuggers_list(UNUSED const struct dl_phdr_info *first)
{
#ifdef __GLIBC__
	for (const ElfW(Dyn) *entry = find_dynamic(first); entry && entry->d_tag; entry++) {
		if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
			return ((const struct r_debug *)entry->d_un.d_ptr)->r_map;
	}
#endif
	return NULL;
}

static int enqueue_objects(struct dl_phdr_info *object, UNUSED size_t size, void *data)
{
	struct walk *walk = data;
	/* It has the same objects, and spares us their program headers: a third of the time. */
	const struct link_map *list = walk->count ? NULL : debuggers_list(object);

	if (!list && walk->count++ >= walk->skipped)
		enqueue(walk, object->dlpi_addr, find_dynamic(object));
	for (const struct link_map *map = list; map; map = map->l_next) {
		if (walk->count++ >= walk->skipped)
			enqueue(walk, map->l_addr, map->l_ld);
	}
	return list != NULL;
}

static void walk_while_held(UNUSED struct generation now, void *walk)
{
	objects_walk(enqueue_objects, walk);
	visit_queue(walk);
}

size_t symbols_walk(size_t skipped, symbols_visit_fn *visit, void *data)
{
	struct walk walk = { .visit = visit, .data = data, .skipped = skipped };

	objects_hold(walk_while_held, &walk);
	return walk.count;
}

static bool defines(const struct symbols *symbols, uint32_t index, const char *name)
{
	const ElfW(Sym) *symbol = &symbols->table[index];

	return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
	       streq(symbols->strings + symbol->st_name, name);
}

uint32_t symbols_hash(const char *name)
{
	uint32_t hash = 5381;

	for (; *name; name++)
		hash = hash * 33 + (unsigned char)*name;
	return hash;
}

static const ElfW(Sym) *find_gnu(const struct symbols *symbols, const char *name, uint32_t hash)
{
	const struct gnu_hash *table = (const void *)symbols->gnu_hash;
	const unsigned int word_bits = 8 * sizeof(table->filter[0]);
	const uint32_t *buckets = (const void *)(table->filter + table->filter_words);
	const uint32_t *chain = buckets + table->bucket_count;
	ElfW(Addr) word;
	uint32_t index;

	if (!table->bucket_count || !table->filter_words)
		return NULL;
	word = table->filter[(hash / word_bits) & (table->filter_words - 1)];
	if (!((word >> (hash % word_bits)) & (word >> ((hash >> table->filter_shift) % word_bits)) &
	      1))
		return NULL;

	index = buckets[hash % table->bucket_count];
	for (; index && index >= table->first_symbol; index++) {
		uint32_t link = chain[index - table->first_symbol];

		if ((link | 1) == (hash | 1) && defines(symbols, index, name))
			return &symbols->table[index];
		if (link & 1)
			break;
	}
	return NULL;
}

static const ElfW(Sym) *find_sysv(const struct symbols *symbols, const char *name)
{
	const struct sysv_hash *table = (const void *)symbols->sysv_hash;
	const uint32_t *chain = table->buckets + table->bucket_count;
	uint32_t hash = 0;

	if (!table->bucket_count)
		return NULL;
	for (const char *at = name; *at; at++) {
		hash = (hash << 4) + (unsigned char)*at;
		hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
	}
	for (uint32_t i = table->buckets[hash % table->bucket_count]; i; i = chain[i]) {
		if (defines(symbols, i, name))
			return &symbols->table[i];
	}
	return NULL;
}

const ElfW(Sym) *symbols_find_hashed(const struct symbols *symbols, const char *name, uint32_t hash)
{
	return symbols->gnu_hash ? find_gnu(symbols, name, hash) : find_sysv(symbols, name);
}

const ElfW(Sym) *symbols_find(const struct symbols *symbols, const char *name)
{
	return symbols_find_hashed(symbols, name, symbols_hash(name));
}

const char *symbols_next_required_import(const struct symbols *symbols, size_t *cursor)
{
	/* Undefined symbols come before those that a GNU hash table covers. */
	size_t end = symbols->gnu_hash
			     ? ((const struct gnu_hash *)symbols->gnu_hash)->first_symbol
			     : ((const struct sysv_hash *)symbols->sysv_hash)->symbol_count;

	while (*cursor < end) {
		const ElfW(Sym) *symbol = &symbols->table[(*cursor)++];

		if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL)
			return symbols->strings + symbol->st_name;
	}
	return NULL;
}
