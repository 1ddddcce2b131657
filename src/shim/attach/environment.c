#include "shim/attach/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/macro.h"

/* Kept for good, as somebody may hold the result of a getenv. Equal ones are shared. */
struct kept_entry {
	struct kept_entry *next;
	char text[];
};

/* Kept for good, as somebody may be half-way through it. */
struct kept_array {
	struct kept_array *next;
	size_t count;
	char *entries[];
};

struct change {
	struct change *next;
	char *ours;
	char *original; /* null if there was none */
	bool published;
};

static struct kept_entry *kept_entries;
static struct kept_array *kept_arrays;
static struct change *changes;

static char *keep_entry(const char *name, const char *value)
{
	size_t size = strlen(name) + strlen(value) + 2;
	struct kept_entry *entry = malloc(sizeof(*entry) + size);

	if (!entry)
		return NULL;
	snprintf(entry->text, size, "%s=%s", name, value);
	for (struct kept_entry *known = kept_entries; known; known = known->next) {
		if (streq(known->text, entry->text)) {
			free(entry);
			return known->text;
		}
	}
	entry->next = kept_entries;
	kept_entries = entry;
	return entry->text;
}

bool environment_stage(const char *name, const char *value)
{
	struct change **link = &changes;
	char *entry = keep_entry(name, value);

	while (*link)
		link = &(*link)->next;
	*link = entry ? calloc(1, sizeof(**link)) : NULL;
	if (*link)
		(*link)->ours = entry;
	return *link != NULL;
}

static bool same_name(const char *a, const char *b)
{
	return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

/* A copy of the environment, with room to grow. */
static struct kept_array *draft_new(size_t room)
{
	char **current = environ;
	struct kept_array *draft;
	size_t count = 0;

	while (current && current[count])
		count++;
	draft = calloc(1, sizeof(*draft) + (count + room + 1) * sizeof(char *));
	for (size_t i = 0; draft && i < count && current[i]; i++)
		draft->entries[draft->count++] = current[i];
	return draft;
}

/* A late reader of such an array sees each variable in its place, with one value or the other. */
static bool has_same_shape(const struct kept_array *array, const struct kept_array *draft)
{
	if (array->count != draft->count)
		return false;
	for (size_t i = 0; i < draft->count; i++) {
		const char *kept = array->entries[i];

		if (!kept || (kept != draft->entries[i] && !same_name(draft->entries[i], kept)))
			return false;
	}
	return true;
}

static void draft_publish(struct kept_array *draft)
{
	struct kept_array *array = kept_arrays;

	while (array && !has_same_shape(array, draft))
		array = array->next;
	if (array) {
		for (size_t i = 0; i < draft->count; i++)
			__atomic_store_n(&array->entries[i], draft->entries[i], __ATOMIC_RELEASE);
		free(draft);
	} else {
		array = draft;
		array->next = kept_arrays;
		kept_arrays = array;
	}
	__atomic_store_n(&environ, array->entries, __ATOMIC_RELEASE);
}

bool environment_publish(void)
{
	struct kept_array *draft;
	size_t room = 0;

	for (const struct change *change = changes; change; change = change->next)
		room++;
	draft = draft_new(room);
	if (!draft)
		return false;

	for (struct change *change = changes; change; change = change->next) {
		size_t i = 0;

		if (change->published)
			continue;
		while (i < draft->count && !same_name(change->ours, draft->entries[i]))
			i++;
		change->original = draft->entries[i];
		change->published = true;
		draft->entries[i] = change->ours;
		draft->count += i == draft->count;
	}
	draft_publish(draft);
	return true;
}

static void undo(struct kept_array *draft, const struct change *change)
{
	for (size_t i = 0; i < draft->count; i++) {
		if (draft->entries[i] != change->ours)
			continue;
		if (change->original)
			draft->entries[i] = change->original;
		else
			memmove(draft->entries + i, draft->entries + i + 1,
				(draft->count-- - i) * sizeof(char *));
		return;
	}
}

void environment_restore(void)
{
	struct kept_array *draft = changes ? draft_new(0) : NULL;

	/* Last to first, in case a variable was set twice. */
	while (changes) {
		struct change **last = &changes;

		while ((*last)->next)
			last = &(*last)->next;
		if (draft && (*last)->published)
			undo(draft, *last);
		free(*last);
		*last = NULL;
	}
	if (draft)
		draft_publish(draft);
}
