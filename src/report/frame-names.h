/* Names the frames of sampled stacks. Each file is read once, and each address looked up once. */
#pragma once

#include "report/profile.h"
#include "unwind/modules.h"

typedef struct frame_names frame_names_t;

/* `pid` is 0, or a sampled process that still runs: it may see other files than we do. */
struct frame_names *frame_names_new(bool with_lines, int pid);
void frame_names_free(struct frame_names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(frame_names_t, frame_names_free)

/* The result lasts as long as `names`. */
struct code_file *frame_names_file(struct frame_names *names, const char *path,
				   const uint8_t *build_id, size_t build_id_size);

/* Descends from `caller` by the function at that address of the file, and those inlined there. */
struct profile_node *frame_names_descend(struct code_file *file, uint64_t address,
					 struct profile *profile, struct profile_node *caller);

/* A line for each file whose names could not be read. */
const GPtrArray *frame_names_problems(const struct frame_names *names);
