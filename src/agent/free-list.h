/*
 * A stack of items that are ready for reuse. It takes no lock, so a signal handler may use it. The
 * items' memory must never be unmapped.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Without a hint, Linux maps nothing above 47 bits. The rest of a word counts the changes. */
#define FREE_NODE_ALIGNMENT 64
#define FREE_LIST_COUNT_BITS (64 - 47 + 6)

struct free_node {
	struct free_node *next;
} __attribute__((aligned(FREE_NODE_ALIGNMENT)));

/* All zeroes is an empty one. */
struct free_list {
	uint64_t top;
};

static inline struct free_node *free_list_node(uint64_t top)
{
	return (struct free_node *)((top >> FREE_LIST_COUNT_BITS) * FREE_NODE_ALIGNMENT);
}

/* The count makes this fail if the same node has been taken and put back meanwhile. */
static inline bool free_list_swap(struct free_list *list, uint64_t top, struct free_node *node)
{
	uint64_t count = (top + 1) & ((UINT64_C(1) << FREE_LIST_COUNT_BITS) - 1);
	uint64_t next = (uintptr_t)node / FREE_NODE_ALIGNMENT << FREE_LIST_COUNT_BITS | count;

	return __atomic_compare_exchange_n(&list->top, &top, next, true, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}

static inline void free_list_put(struct free_list *list, struct free_node *node)
{
	uint64_t top;

	do {
		top = __atomic_load_n(&list->top, __ATOMIC_RELAXED);
		__atomic_store_n(&node->next, free_list_node(top), __ATOMIC_RELAXED);
	} while (!free_list_swap(list, top, node));
}

/* Null if there is none. */
static inline struct free_node *free_list_take(struct free_list *list)
{
	for (;;) {
		uint64_t top = __atomic_load_n(&list->top, __ATOMIC_ACQUIRE);
		struct free_node *node = free_list_node(top);

		if (!node ||
		    free_list_swap(list, top, __atomic_load_n(&node->next, __ATOMIC_RELAXED)))
			return node;
	}
}
