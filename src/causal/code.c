#include "causal/code.h"

static void walk_stretch(const struct code_walk *walk, uint64_t start, uint64_t end)
{
	const GArray *frames = debuginfo_lookup(walk->info, start);

	for (guint i = 0; i < frames->len; i++) {
		const struct source_frame *frame = &g_array_index(frames, struct source_frame, i);
		struct code_piece piece = { .name = frame->function, .start = start, .end = end };

		if (walk->functions && piece.name) {
			piece.left_out = scope_check_function(walk->scope, walk->binary, frames, i);
			walk->visit(&piece, walk->data);
		}
		if (walk->lines && (piece.name = frame_line_name(frame))) {
			piece.is_line = true;
			piece.left_out = scope_check_line(walk->scope, walk->binary, frames, i);
			walk->visit(&piece, walk->data);
		}
	}
}

void code_walk(const struct code_walk *walk, uint64_t start, uint64_t end)
{
	while (start < end) {
		uint64_t change = debuginfo_next_change(walk->info, start);

		walk_stretch(walk, start, MIN(change, end));
		start = change;
	}
}
