#include "report/profile.h"

#include "base/hash.h"
#include "elf/intern.h"

static guint node_hash(const void *key)
{
	const struct profile_node *node = key;

	return (guint)hash_word((uintptr_t)node->parent * 31 + (uintptr_t)node->name, 32);
}

static gboolean node_equal(const void *first, const void *second)
{
	const struct profile_node *a = first, *b = second;

	return a->parent == b->parent && a->name == b->name;
}

struct profile *profile_new(enum profile_clock clock, double period)
{
	struct profile *profile = g_new(struct profile, 1);

	*profile = (struct profile){
		.clock = clock,
		.period = period,
		.threads = g_ptr_array_new_with_free_func(g_free),
		.nodes = g_ptr_array_new_with_free_func(g_free),
		.children = g_hash_table_new(node_hash, node_equal),
	};
	return profile;
}

void profile_free(struct profile *profile)
{
	g_hash_table_unref(profile->children);
	g_ptr_array_unref(profile->nodes);
	g_ptr_array_unref(profile->threads);
	g_free(profile);
}

struct profile_thread *profile_add_thread(struct profile *profile, const char *name)
{
	struct profile_thread *thread = g_new0(struct profile_thread, 1);

	thread->root.name = intern(name);
	thread->root.thread = thread;
	thread->root.index = profile->threads->len;
	thread->rank = -1;
	g_ptr_array_add(profile->threads, thread);
	return thread;
}

struct profile_node *profile_descend(struct profile *profile, struct profile_node *caller,
				     const char *name)
{
	const struct profile_node wanted = { caller, name, caller->thread, 0, profile->nodes->len };
	struct profile_node *node = g_hash_table_lookup(profile->children, &wanted);

	if (node)
		return node;
	node = g_new(struct profile_node, 1);
	*node = wanted;
	g_ptr_array_add(profile->nodes, node);
	g_hash_table_add(profile->children, node);
	return node;
}

void profile_merge(struct profile *profile, const struct profile *other)
{
	guint first_thread = profile->threads->len;
	guint first_node = profile->nodes->len;

	for (guint i = 0; i < other->threads->len; i++) {
		const struct profile_thread *thread = other->threads->pdata[i];
		struct profile_thread *copy = profile_add_thread(profile, thread->root.name);
		const struct profile_node root = copy->root;

		*copy = *thread;
		copy->root = root;
		copy->root.self = thread->root.self;
	}
	for (guint i = 0; i < other->nodes->len; i++) {
		const struct profile_node *node = other->nodes->pdata[i];
		struct profile_node *caller =
			node->parent->parent
				? profile->nodes->pdata[first_node + node->parent->index]
				: profile->threads->pdata[first_thread + node->parent->index];

		profile_descend(profile, caller, node->name)->self = node->self;
	}
}

double *profile_thread_totals(const struct profile *profile)
{
	double *totals = g_new0(double, profile->threads->len + 1);

	for (guint i = 0; i < profile->threads->len; i++)
		totals[i] = ((struct profile_thread *)profile->threads->pdata[i])->root.self;
	for (guint i = 0; i < profile->nodes->len; i++) {
		const struct profile_node *node = profile->nodes->pdata[i];

		totals[node->thread->root.index] += node->self;
	}
	return totals;
}

double profile_total_time(const struct profile *profile)
{
	double *totals = profile_thread_totals(profile);
	double total = 0;

	for (guint i = 0; i < profile->threads->len; i++)
		total += totals[i];
	g_free(totals);
	return total;
}

double profile_truncated_time(const struct profile *profile)
{
	bool *is_cut = g_new0(bool, profile->nodes->len + 1);
	const char *mark = intern(FRAME_TRUNCATED);
	double time = 0;

	for (guint i = 0; i < profile->nodes->len; i++) {
		const struct profile_node *node = profile->nodes->pdata[i];

		is_cut[i] = node->parent->parent ? is_cut[node->parent->index] : node->name == mark;
		time += is_cut[i] ? node->self : 0;
	}
	g_free(is_cut);
	return time;
}
