#include "causal/candidates.h"

#include <sys/stat.h>

#include "causal/code.h"
#include "causal/results.h"

#define BUILD_ID_LIMIT 64

struct reading {
	struct candidates *candidates;
	uint64_t binary_slot;
	GPtrArray *found;
};

static void candidate_free(void *candidate)
{
	g_array_unref(((struct candidate *)candidate)->ranges);
	g_free(candidate);
}

void candidates_init(struct candidates *candidates, struct board *board, const struct scope *scope)
{
	*candidates = (struct candidates){
		.board = board,
		.scope = scope,
		.all = g_ptr_array_new_with_free_func(candidate_free),
		.by_name = g_hash_table_new(NULL, NULL),
		.by_place =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
		.functions_read = g_hash_table_new(NULL, NULL),
	};
}

void candidates_clear(struct candidates *candidates)
{
	for (size_t i = 0; i < BOARD_BINARIES; i++) {
		struct binary *binary = candidates->binaries[i];

		if (!binary)
			continue;
		g_clear_pointer(&binary->info, debuginfo_close);
		g_free(binary->problem);
		g_free(binary);
	}
	g_hash_table_unref(candidates->functions_read);
	g_hash_table_unref(candidates->by_place);
	g_hash_table_unref(candidates->by_name);
	g_ptr_array_unref(candidates->all);
}

static struct candidate *candidate_for(struct candidates *candidates, const char *name)
{
	struct candidate *candidate = g_hash_table_lookup(candidates->by_name, name);

	if (candidate)
		return candidate;
	candidate = g_new0(struct candidate, 1);
	candidate->name = name;
	candidate->named = scope_names(candidates->scope, name);
	candidate->ranges = g_array_new(FALSE, FALSE, sizeof(struct board_range));
	g_hash_table_insert(candidates->by_name, (char *)name, candidate);
	g_ptr_array_add(candidates->all, candidate);
	return candidate;
}

/* Without a build ID, the file's time and size tell one build from the next. */
static const char *build_name(const char *digits, size_t length, const char *path)
{
	struct stat status = { 0 };

	if (length == 0)
		stat(path, &status);

	g_autofree char *name = length ? g_strndup(digits, length)
				       : g_strdup_printf("%jd-%jd", (intmax_t)status.st_mtime,
							 (intmax_t)status.st_size);
	return results_string(name);
}

static struct binary *binary_open(const struct scope *scope, const char *name)
{
	struct binary *binary = g_new0(struct binary, 1);
	size_t digits = strspn(name, "0123456789abcdef"), size = MIN(digits / 2, BUILD_ID_LIMIT);
	g_autoptr(GError) error = NULL;
	uint8_t build_id[BUILD_ID_LIMIT];

	for (size_t i = 0; i < size; i++)
		build_id[i] = (uint8_t)(g_ascii_xdigit_value(name[2 * i]) << 4 |
					g_ascii_xdigit_value(name[2 * i + 1]));
	binary->path = name + digits + (name[digits] == ' ');
	binary->build = build_name(name, digits, binary->path);
	binary->is_own = !scope_check_binary(scope, binary->path);
	if (scope_enters_binary(scope, binary->path))
		binary->info = debuginfo_open(binary->path, build_id, size, &error);
	if (error)
		binary->problem = g_strdup(error->message);
	return binary;
}

static struct binary *binary_at(struct candidates *candidates, uint64_t slot)
{
	if (slot >= BOARD_BINARIES)
		return NULL;
	if (!candidates->binaries[slot]) {
		const char *name =
			board_name(candidates->board, &candidates->board->binaries[slot]);

		if (name)
			candidates->binaries[slot] = binary_open(candidates->scope, name);
	}
	return candidates->binaries[slot];
}

static void piece_add_range(const struct code_piece *piece, void *data)
{
	const struct reading *reading = data;
	struct board_range range = { PLACE(reading->binary_slot, piece->start),
				     PLACE(reading->binary_slot, piece->end) };

	if (piece->left_out)
		return;
	g_array_append_val(candidate_for(reading->candidates, piece->name)->ranges, range);
	STORE(reading->candidates->board->binaries[reading->binary_slot].flag, 1);
}

static void piece_collect(const struct code_piece *piece, void *data)
{
	const struct reading *reading = data;

	if (!piece->left_out)
		g_ptr_array_add(reading->found, candidate_for(reading->candidates, piece->name));
}

static void place_read(struct reading *reading, struct binary *binary, uint64_t address)
{
	const struct scope *scope = reading->candidates->scope;
	struct code_walk walk = {
		.scope = scope,
		.info = binary->info,
		.binary = binary->path,
		.functions = scope_wants_functions(scope),
		.lines = scope_wants_lines(scope),
		.visit = piece_add_range,
		.data = reading,
	};
	uint64_t start, end;

	if (!debuginfo_next_function(binary->info, address, &start, &end) || start > address)
		return;
	binary->has_functions = true;
	binary->has_lines |=
		g_array_index(debuginfo_lookup(binary->info, address), struct source_frame, 0)
			.file != NULL;
	if (g_hash_table_add(reading->candidates->functions_read,
			     GSIZE_TO_POINTER(PLACE(reading->binary_slot, start))))
		code_walk(&walk, start, end);
	walk.visit = piece_collect;
	code_walk(&walk, address, address + 1);
}

const GPtrArray *candidates_at(struct candidates *candidates, uint64_t place)
{
	struct reading reading = {
		.candidates = candidates,
		.binary_slot = PLACE_BINARY(place),
		.found = g_hash_table_lookup(candidates->by_place, GSIZE_TO_POINTER(place)),
	};

	if (reading.found)
		return reading.found;
	reading.found = g_ptr_array_new();
	g_hash_table_insert(candidates->by_place, GSIZE_TO_POINTER(place), reading.found);

	struct binary *binary = binary_at(candidates, reading.binary_slot);
	if (binary && binary->info)
		place_read(&reading, binary, PLACE_ADDRESS(place));
	return reading.found;
}

struct candidate *candidates_for_call(struct candidates *candidates, unsigned int slot)
{
	const char *name = board_name(candidates->board, &candidates->board->calls[slot]);

	if (!name || scope_check_call(candidates->scope, name))
		return NULL;

	struct candidate *candidate = candidate_for(candidates, name);
	candidate->call = slot + 1;
	return candidate;
}

static int range_compare(const void *left, const void *right)
{
	const struct board_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

const GArray *candidate_ranges(struct candidate *candidate)
{
	struct board_range *ranges = (void *)candidate->ranges->data;
	guint kept = 0;

	g_array_sort(candidate->ranges, range_compare);
	for (guint i = 0; i < candidate->ranges->len; i++) {
		if (kept > 0 && ranges[i].start <= ranges[kept - 1].end)
			ranges[kept - 1].end = MAX(ranges[kept - 1].end, ranges[i].end);
		else
			ranges[kept++] = ranges[i];
	}
	return g_array_set_size(candidate->ranges, kept);
}
