/* A doubly linked list of nodes that the caller embeds. All zeroes is an empty list. */
#pragma once

#include <stddef.h>

struct list_node {
	struct list_node *previous;
	struct list_node *next;
};

struct list {
	struct list_node *first;
	struct list_node *last;
};

/* A null `next` appends. */
static inline void list_insert_before(struct list *list, struct list_node *node,
				      struct list_node *next)
{
	node->next = next;
	node->previous = next ? next->previous : list->last;
	*(node->previous ? &node->previous->next : &list->first) = node;
	*(next ? &next->previous : &list->last) = node;
}

static inline void list_remove(struct list *list, struct list_node *node)
{
	*(node->previous ? &node->previous->next : &list->first) = node->next;
	*(node->next ? &node->next->previous : &list->last) = node->previous;
}
