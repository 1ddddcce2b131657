#include "shim/attach/environment.h"

#include <stdint.h>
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
	char *ours;
	char *original; /* null if there was none */
};

static struct kept_entry *kept_entries;
static struct kept_array *kept_arrays;
static struct change *changes;
static size_t change_count;
static size_t published_count;

static char *keep_entry(const char *name, const char *value)
{
	size_t size = strlen(name) + strlen(value) + 2;
	struct kept_entry *entry = calloc(1, sizeof(*entry) + size);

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
	char *entry = keep_entry(name, value);
	struct change *larger =
		entry ? realloc(changes, (change_count + 1) * sizeof(*changes)) : NULL;

	if (!larger)
		return false;
	changes = larger;
	changes[change_count++].ours = entry;
	return true;
}

static bool same_name(const char *a, const char *b)
{
	return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

static size_t count_entries(char *const *entries)
{
	size_t count = 0;

	while (entries && entries[count])
		count++;
	return count;
}

/* Changes if an entry is added, replaced or removed. */
static uintptr_t fingerprint(char *const *entries)
{
	uintptr_t sum = (uintptr_t)entries;

	for (; entries && *entries; entries++)
		sum = sum * 31 + (uintptr_t)*entries;
	return sum;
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

static char **keep_array(struct kept_array *draft)
{
	struct kept_array *array = kept_arrays;

	while (array && (array->entries == environ || !has_same_shape(array, draft)))
		array = array->next;
	if (!array) {
		draft->next = kept_arrays;
		kept_arrays = draft;
		return draft->entries;
	}
	for (size_t i = 0; i < draft->count; i++)
		__atomic_store_n(&array->entries[i], draft->entries[i], __ATOMIC_RELEASE);
	free(draft);
	return array->entries;
}

/* Publishes an edited copy. libc's lock is out of reach, so we start over if setenv got between. */
static bool replace(size_t (*edit)(char **entries, size_t count))
{
	for (;;) {
		char **source = environ;
		const uintptr_t before = fingerprint(source);
		const size_t count = count_entries(source);
		struct kept_array *draft =
			calloc(1, sizeof(*draft) + (count + change_count + 1) * sizeof(char *));
		char **edited;

		if (!draft)
			return false;
		if (count)
			memcpy(draft->entries, source, count * sizeof(char *));
		draft->count = edit(draft->entries, count_entries(draft->entries));
		edited = keep_array(draft);
		if (fingerprint(environ) == before &&
		    __atomic_compare_exchange_n(&environ, &source, edited, false, __ATOMIC_RELEASE,
						__ATOMIC_RELAXED))
			return true;
	}
}

static size_t apply_changes(char **entries, size_t count)
{
	for (struct change *change = changes + published_count; change < changes + change_count;
	     change++) {
		size_t i = 0;

		while (i < count && !same_name(change->ours, entries[i]))
			i++;
		change->original = entries[i];
		entries[i] = change->ours;
		count += i == count;
	}
	return count;
}

bool environment_publish(void)
{
	if (!replace(apply_changes))
		return false;
	published_count = change_count;
	return true;
}

/* Last to first, in case a variable was set twice. */
static size_t undo_changes(char **entries, size_t count)
{
	for (size_t undone = published_count; undone-- > 0;) {
		size_t i = 0;

		while (i < count && entries[i] != changes[undone].ours)
			i++;
		if (i < count && changes[undone].original)
			entries[i] = changes[undone].original;
		else if (i < count)
			memmove(entries + i, entries + i + 1, (count-- - i) * sizeof(char *));
	}
	return count;
}

void environment_restore(void)
{
	if (published_count)
		replace(undo_changes);
	change_count = published_count = 0;
}

void environment_restore_in_place(void)
{
	undo_changes(environ, count_entries(environ));
	change_count = published_count = 0;
}
