#include "shim/attach/amd-route.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/finder.h"
#include "base/guard.h"
#include "base/reasons.h"
#include "shim/attach/environment.h"
#include "shim/builtin-host.h"
#include "shim/registration.h"
#include "shim/sdk.h"
#include "shim/subscribers.h"
#include "shim/tool-loader.h"

#define ATTACH_LIBRARY "librocprofiler-sdk-attach.so"

typedef __typeof__(rocprofiler_register_library_api_table) register_fn;
typedef int attach_set_api_table_fn(const char *name, uint64_t version, uint64_t instance,
				    void **tables, uint64_t count, register_fn *register_table);

static bool sdk_has_attached;

/* It is called inside a delivery, so the table is queued, and the result is success. */
static status_t register_attach_table(const char *name, rocprofiler_register_import_func_t import,
				      uint32_t version, void **tables, uint64_t count,
				      rocprofiler_register_library_indentifier_t *id)
{
	const struct registration registration = {
		.name = name,
		.caller = (const void *)import,
		.version = version,
		.tables = tables,
		.count = count,
	};

	return registration_submit(&registration, id);
}

void amd_route_offer_hsa(struct entry *entry)
{
	struct finder_request request = { .make_global = true };
	int status = 0;
	bool found;

	/* In the initialiser these would cost a copy of the whole structure in the file. */
	request.name = ATTACH_LIBRARY;
	request.symbol = "rocprofiler_attach_set_api_table";
	guard_unlock();
	found = finder_open(&request) != NULL;
	if (found)
		status = ((attach_set_api_table_fn *)request.address)(
			entry->api->name, entry->version, entry->instance, entry->tables,
			entry->count, register_attach_table);
	guard_lock();

	if (!found)
		reason_record(REASON_ATTACH_LIBRARY_MISSING, 0, request.error, NULL, NULL);
	else if (status != 0)
		reason_record(REASON_ATTACH_LIBRARY_FAILED, status, NULL, NULL, NULL);
}

/* By the loader's names, under which the SDK finds them loaded. */
static bool publish_list(const struct tool_set *set)
{
	size_t size = 1;
	bool published;
	char *list;
	char *end;

	for (size_t i = 0; i < set->count; i++)
		size += strlen(set->members[i]->name) + 1;
	end = list = calloc(1, size);
	if (!list)
		return false;
	for (size_t i = 0; i < set->count; i++) {
		end = stpcpy(end, set->members[i]->name);
		/* SDK 1.0 loses the last of several items unless a colon follows it. */
		if (set->count > 1)
			*end++ = ':';
	}
	published = environment_stage(setting_name(SETTING_TOOL_LIBRARIES), list) &&
		    environment_publish();
	free(list);
	return published;
}

static bool sdk_can_attach(struct attach_reply *reply)
{
	return unguarded_symbol(RTLD_DEFAULT, "rocprofiler_attach") ||
	       reply_refuse(
		       reply, ATTACH_FAILED,
		       "its librocprofiler-sdk is too old to attach and detach; use SDK 1.1 or later, or name the tool at start-up");
}

bool amd_route_prepare(const struct tool_set *set, struct attach_reply *reply)
{
	struct settings settings;

	if (!publish_list(set))
		return reply_refuse(reply, ATTACH_FAILED, "it is out of memory");
	settings_read(&settings);
	tool_loader_note_attach_list(&settings);

	if (sdk_is_active()) {
		for (size_t i = 0; i < set->count; i++)
			subscribers_revive(set->members[i]);
		return sdk_can_attach(reply);
	}
	if (sdk_load(&settings) != SDK_LOADED)
		return reply_refuse(
			reply, ATTACH_BAD_TOOL,
			"the tool needs librocprofiler-sdk, which it cannot find; link the tool with it, or pass ROCM_PATH");
	if (!sdk_can_attach(reply))
		return false;
	for (size_t i = 0; i < set->count; i++)
		set->members[i]->state = TOOL_WITH_SDK;
	sdk_activate();
	return true;
}

/* Newer SDKs take further tools, in one of two ways. The older way cannot part two attachers. */
static bool add_to_running_sdk(struct tool *tool, struct attach_reply *reply)
{
	int (*load)(const char *) =
		unguarded_symbol(RTLD_DEFAULT, "rocprofiler_load_attachment_tool");
	int (*force)(void *) = unguarded_symbol(RTLD_DEFAULT, "rocprofiler_force_configure");
	void *configure = unguarded_symbol(tool->handle, TOOL_SYMBOL);
	bool added;

	guard_unlock();
	added = load ? load(tool->name) == 0
		     : force && configure && !sdk_has_attached && force(configure) == 0;
	guard_lock();
	if (!added)
		return reply_refuse(
			reply, ATTACH_BAD_TOOL,
			"its SDK has chosen its tools and will not add %s; attach the same tool as before, or start the process with ROCPROFILER_REGISTER_IGNORE set to its dormant tool",
			tool_path(tool));
	tool->state = TOOL_WITH_SDK;
	return true;
}

static int call_sdk(const char *name)
{
	int (*function)(void) = unguarded_symbol(RTLD_DEFAULT, name);
	int status;

	guard_unlock();
	status = function ? function() : 0;
	guard_lock();
	return status;
}

bool amd_route_attach(const struct tool_set *set, struct attach_reply *reply)
{
	int status;

	for (size_t i = 0; i < set->count; i++) {
		if (set->members[i]->state != TOOL_WITH_SDK &&
		    !add_to_running_sdk(set->members[i], reply))
			return false;
	}
	status = call_sdk("rocprofiler_attach");
	if (status != 0) {
		/* That stops whatever the tool has started meanwhile. */
		amd_route_detach(set);
		return reply_refuse(
			reply, ATTACH_FAILED,
			"the SDK's rocprofiler_attach returned %d; the tool must export " TOOL_ATTACH_SYMBOL,
			status);
	}
	sdk_has_attached = true;
	return true;
}

void amd_route_detach(const struct tool_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		set->members[i]->owns_its_code = true;
		subscribers_remember(set->members[i]);
		tool_silence(set->members[i]);
	}
	call_sdk("rocprofiler_detach");
}
