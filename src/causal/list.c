#include "causal/list.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/macro.h"
#include "causal/code.h"
#include "elf/elf-file.h"
#include "elf/elf-loader.h"
#include "elf/intern.h"
#include "report/text.h"

struct entry {
	const char *name;
	const char *kind;
	const char *left_out;
};

struct listing {
	const struct scope *scope;
	GHashTable *entries; /* by name */
	bool has_lines;
};

/* What is eligible anywhere is a candidate. */
static void entry_add(struct listing *listing, struct entry entry)
{
	struct entry *known = g_hash_table_lookup(listing->entries, entry.name);

	if (!known)
		g_hash_table_insert(listing->entries, (char *)entry.name,
				    known = g_new(struct entry, 1));
	else if (entry.left_out)
		return;
	*known = entry;
}

static void piece_add(const struct code_piece *piece, void *data)
{
	struct listing *listing = data;

	listing->has_lines |= piece->is_line;
	entry_add(listing, (struct entry){ piece->name, piece->is_line ? "line" : "function",
					   piece->left_out });
}

/* Of the system's binaries, only functions that are given by name. */
static void piece_add_if_eligible(const struct code_piece *piece, void *listing)
{
	if (!piece->left_out)
		piece_add(piece, listing);
}

static const char *binary_walk(struct listing *listing, const char *path, bool whole)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(debuginfo_t) info = debuginfo_open(path, NULL, 0, &error);
	struct code_walk walk = {
		.scope = listing->scope,
		.info = info,
		.binary = path,
		.functions = true,
		.lines = whole,
		.visit = whole ? piece_add : piece_add_if_eligible,
		.data = listing,
	};
	uint64_t start, end = 0;

	if (!info)
		return intern(error->message);
	listing->has_lines = false;
	while (debuginfo_next_function(info, end, &start, &end)) {
		const GArray *frames = debuginfo_lookup(info, start);

		if (whole || !scope_check_function(listing->scope, path, frames, frames->len - 1))
			code_walk(&walk, start, end);
	}
	if (end == 0)
		return "no symbols and no debug information: build it with -g, and do not strip it";
	if (whole && !listing->has_lines)
		entry_add(listing, (struct entry){ intern(path), "lines of",
						   "no debug information: build it with -g" });
	return NULL;
}

static void binary_add(struct listing *listing, const char *given)
{
	g_autofree char *path = realpath(given, NULL);

	if (!path)
		return;

	const char *left_out = scope_check_binary(listing->scope, path);
	if (!left_out)
		left_out = binary_walk(listing, path, true);
	else if (scope_enters_binary(listing->scope, path))
		binary_walk(listing, path, false);
	if (left_out)
		entry_add(listing, (struct entry){ intern(path), "binary", left_out });
}

static void library_add(UNUSED const char *name, const char *found, void *listing)
{
	if (found)
		binary_add(listing, found);
}

static int entry_compare(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return strcmp(a->kind, b->kind) ? strcmp(a->kind, b->kind) : strverscmp(a->name, b->name);
}

/* Not a table, which would cut long names short: they are for pasting into options. */
static void entries_print(const GList *entries, bool eligible)
{
	puts(eligible ? "Eligible:" : "\nLeft out:");
	for (const GList *item = entries; item; item = item->next) {
		const struct entry *entry = item->data;
		g_autofree char *name = text_printable(entry->name);

		if (eligible && !entry->left_out)
			printf("  %-8s  %s\n", entry->kind, name);
		else if (!eligible && entry->left_out)
			printf("  %-8s  %s  (%s)\n", entry->kind, name, entry->left_out);
	}
}

static void listing_print(const struct listing *listing)
{
	g_autoptr(GList) entries =
		g_list_sort(g_hash_table_get_values(listing->entries), entry_compare);

	entries_print(entries, true);
	entries_print(entries, false);
}

bool list_print(const struct scope *scope, const char *program, GError **error)
{
	g_autoptr(GHashTable) entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct listing listing = { .scope = scope, .entries = entries };
	g_autofree char *path = g_canonicalize_filename(program, NULL);
	g_autoptr(GError) problem = NULL;
	g_autoptr(elf_file_t) file = elf_file_open(path, &problem);

	if (!file && !g_error_matches(problem, ELF_FILE_ERROR, ELF_FILE_ERROR_NOT_ELF))
		return error_set(error, "%s", problem->message);
	if (file)
		binary_add(&listing, path);
	else
		entry_add(&listing,
			  (struct entry){ intern(path), "binary",
					  "a script; give --binary the files that it runs" });
	if (file && elf_loader_can_list(file))
		g_free(elf_loader_list(&(struct elf_search){ 0 }, path, library_add, &listing));
	for (char **item = scope->binaries; item && *item; item++) {
		if (g_file_test(*item, G_FILE_TEST_IS_REGULAR))
			binary_add(&listing, *item);
	}
	listing_print(&listing);
	return true;
}
