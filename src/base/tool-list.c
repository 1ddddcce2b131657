#include "base/tool-list.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define SPACES " \t\r\n"

struct walk {
	tool_list_try_fn *try;
	void *data;
	char item[PATH_MAX];
};

static bool offer(struct walk *walk, struct span item, const char *separators)
{
	bool whole = span_copy(item, walk->item, sizeof(walk->item));
	bool splits = false;

	for (const char *separator = separators; *separator; separator++)
		splits |= memchr(item.text, *separator, item.length) != NULL;
	if (splits && whole && access(walk->item, F_OK) == 0)
		splits = false;
	/* Something that cannot be split has had its answer, whatever that was. */
	return walk->try(walk->item, !splits, walk->data) || !splits;
}

static void offer_words(struct walk *walk, struct span phrase)
{
	struct span rest = phrase;
	struct span word;
	bool any = false;

	/* With no library among its words, it is one missing path that has spaces in it. */
	while (!any && span_next_item(&rest, SPACES, &word))
		any = span_copy(word, walk->item, sizeof(walk->item)) &&
		      walk->try(walk->item, false, walk->data);
	if (!any) {
		offer(walk, phrase, "");
		return;
	}
	for (rest = phrase; span_next_item(&rest, SPACES, &word);)
		offer(walk, word, "");
}

void tool_list_walk(struct span list, tool_list_try_fn *try, void *data)
{
	struct walk walk;
	struct span item;
	struct span phrase;

	walk.try = try;
	walk.data = data;
	while (span_next_item(&list, ":", &item)) {
		if (memchr(item.text, ',', item.length) && offer(&walk, item, ","))
			continue;
		while (span_next_item(&item, ",", &phrase)) {
			if (!offer(&walk, phrase, SPACES))
				offer_words(&walk, phrase);
		}
	}
}

bool tool_list_next_sdk_item(const char **list, char *item, size_t size)
{
	struct span span;

	if (!*list)
		return false;
	for (span.text = *list; *span.text == ':';)
		span.text++;
	span.length = strcspn(span.text, ":");
	*list = span.text + span.length;
	span_copy(span, item, size);
	return span.length > 0;
}

bool tool_list_item_fails_in_sdk(const char *item)
{
	/* The loader expands $ORIGIN and its kin. */
	if (strchr(item, '/'))
		return !strchr(item, '$') && access(item, F_OK) != 0;
	return item[strcspn(item, ",\"'" SPACES)] != '\0';
}
