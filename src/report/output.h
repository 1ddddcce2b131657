/* A file that takes its place only when it is whole. Devices and pipes are written directly. */
#pragma once

#include "report/error.h"

typedef struct output output_t;

struct output *output_open(const char *path, GError **error);

/* Unbuffered. A failure shows in output_commit(). */
void output_write(struct output *output, const void *bytes, size_t size);
bool output_commit(struct output *output, GError **error);

/* Unless it was committed, this leaves whatever was at the path before. */
void output_free(struct output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_t, output_free)

/* All of the above, for a file that fits in memory. */
bool output_save(const char *path, const GString *contents, GError **error);

/* From now on, Ctrl-C and its kin remove what is half-written before they end rocreg. */
void output_tidy_on_signals(void);
