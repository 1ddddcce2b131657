/* The summary table that each command prints. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct table table_t;

/*
 * The headings end with NULL. One that begins with '>' marks a column that is aligned right.
 * Put names last: only there do long or wide ones leave the other columns in line.
 */
struct table *table_new(const char *heading, ...) G_GNUC_NULL_TERMINATED;
void table_free(struct table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table_t, table_free)

/* Adds the next cell, row by row. Any bytes may be in it. */
void table_add(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_add_duration(struct table *table, double ns);

/* Prints nothing if there are no rows. */
void table_print(const struct table *table, FILE *file);
