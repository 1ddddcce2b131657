#include "base/index.h"

#include <stdlib.h>

#include "base/hash.h"

enum {
	NODES_PER_BUCKET = 2,
	NODES_WITHOUT_BUCKETS = 16,
	GROWTH_BITS = 2
};

static struct index_node **bucket_of(struct index *index, uintptr_t key)
{
	if (!index->buckets)
		return &index->only_bucket;
	return &index->buckets[hash_word(key, index->bits)];
}

static void link_node(struct index *index, struct index_node *node)
{
	struct index_node **bucket = bucket_of(index, node->key);

	node->next = *bucket;
	*bucket = node;
}

static void grow(struct index *index)
{
	struct index larger = { .count = index->count, .bits = index->bits + GROWTH_BITS };
	struct index_node **old = index->buckets ? index->buckets : &index->only_bucket;

	larger.buckets = calloc((size_t)1 << larger.bits, sizeof(void *));
	if (!larger.buckets)
		return;
	for (size_t i = 0; i < (size_t)1 << index->bits; i++) {
		while (old[i]) {
			struct index_node *node = old[i];

			old[i] = node->next;
			link_node(&larger, node);
		}
	}
	free(index->buckets);
	*index = larger;
}

void index_add(struct index *index, struct index_node *node, uintptr_t key)
{
	if (index->count > NODES_WITHOUT_BUCKETS && index->count >> index->bits >= NODES_PER_BUCKET)
		grow(index);
	node->key = key;
	link_node(index, node);
	index->count++;
}

void index_remove(struct index *index, struct index_node *node)
{
	struct index_node **link = bucket_of(index, node->key);

	while (*link != node)
		link = &(*link)->next;
	*link = node->next;
	index->count--;
}

static struct index_node *first_with_key(struct index_node *node, uintptr_t key)
{
	while (node && node->key != key)
		node = node->next;
	return node;
}

struct index_node *index_find(struct index *index, uintptr_t key)
{
	return first_with_key(*bucket_of(index, key), key);
}

struct index_node *index_next(const struct index_node *node)
{
	return first_with_key(node->next, node->key);
}
