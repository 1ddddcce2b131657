/* ROCP_TOOL_LIBRARIES, as we read it and as rocprofiler-sdk does. */
#pragma once

#include "base/span.h"

/*
 * Returns whether `item` is a library. Unless `last_try` is set, a no is no failure: the item is
 * split at its commas or spaces, and the parts are offered in turn. An item may come twice.
 */
typedef bool tool_list_try_fn(const char *item, bool last_try, void *data);

void tool_list_walk(struct span list, tool_list_try_fn *try, void *data);

/* Takes the next item off `list` as the SDK would: at colons only, and untrimmed. */
bool tool_list_next_sdk_item(const char **list, char *item, size_t size);

/* Whether the SDK would fail to open that item, as far as can be told without loading it. */
bool tool_list_item_fails_in_sdk(const char *item);
