/* A hash table from addresses to nodes that the caller embeds. Adding cannot fail. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct index_node {
	struct index_node *next;
	uintptr_t key;
};

/* All zeroes is an empty index. */
struct index {
	struct index_node **buckets;
	struct index_node *only_bucket; /* while it is small, or memory is short */
	size_t count;
	unsigned int bits;
};

void index_add(struct index *index, struct index_node *node, uintptr_t key);
void index_remove(struct index *index, struct index_node *node);

/* A key may have several nodes: index_next gives the others. */
struct index_node *index_find(struct index *index, uintptr_t key);
struct index_node *index_next(const struct index_node *node);
