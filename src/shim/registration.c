#include "shim/registration.h"

#include "base/guard.h"
#include "base/reasons.h"
#include "shim/attach/listener.h"
#include "shim/delivery.h"
#include "shim/discovery.h"
#include "shim/registry.h"

/* Real runtimes have up to three. */
enum {
	TABLES_MAX = 4096
};

struct submission {
	const struct registration *registration;
	const struct settings *settings;
	bool secure;
	status_t status;
	struct entry *entry;
};

static COLD status_t refuse(const struct registration *registration, status_t status,
			    const char *why)
{
	reason_record(REASON_BAD_ARGUMENT, status,
		      registration->name ? registration->name : "a registration", why, NULL);
	return status;
}

static status_t check_pointers(const struct registration *registration, const void *id)
{
	if (!registration->name || !registration->tables || !id)
		return refuse(registration, ROCP_REG_INVALID_ARGUMENT, "an argument is null");
	for (uint64_t i = 0; i < registration->count; i++) {
		if (!registration->tables[i])
			return refuse(registration, ROCP_REG_INVALID_ARGUMENT, "a table is null");
	}
	return ROCP_REG_SUCCESS;
}

static bool passes_secure_mode(const struct api *api, struct library *code)
{
	const char *path = code ? library_path(code) : "memory outside any library";

	if (code && api_accepts_file(api, path))
		return true;
	reason_record(REASON_SECURE_REFUSED, 0, api->name, path, NULL);
	return false;
}

static status_t store(struct submission *submission)
{
	const struct registration *registration = submission->registration;
	const void *import = registration->import_function;
	struct library *code;
	struct api *api;
	status_t status = apis_get(registration->name, submission->settings, &api);

	if (status == ROCP_REG_UNSUPPORTED_API)
		reason_record(REASON_UNKNOWN_API, 0, registration->name, NULL, NULL);
	if (status != ROCP_REG_SUCCESS)
		return status;
	if (!libraries_acquire(import ? import : registration->caller, &code))
		return ROCP_REG_ROCPROFILER_ERROR;
	if (submission->secure && import && !passes_secure_mode(api, code)) {
		library_release(code);
		return ROCP_REG_INVALID_API_ADDRESS;
	}

	submission->entry = registry_add(registration, api, code);
	if (!submission->entry)
		return ROCP_REG_ROCPROFILER_ERROR;
	reason_record(REASON_REGISTERED, (int64_t)submission->entry->instance, api->name,
		      code ? object_label(code->name) : "code outside any library", NULL);
	return ROCP_REG_SUCCESS;
}

static void survey_and_store(UNUSED struct generation now, void *data)
{
	struct submission *submission = data;

	registry_prune();
	discovery_scan();
	submission->status = store(submission);
}

status_t registration_submit(const struct registration *registration,
			     rocprofiler_register_library_indentifier_t *id)
{
	struct settings settings;
	struct submission submission = { .registration = registration, .settings = &settings };

	settings_read(&settings);
	if (registration->count == 0 || registration->count > TABLES_MAX)
		return refuse(registration, ROCP_REG_BAD_API_TABLE_LENGTH,
			      "the number of tables is not between 1 and 4096");
	if (!settings_flag(&settings, SETTING_ENABLED, true)) {
		reason_record(REASON_DISABLED, 0, registration->name, NULL, NULL);
		return ROCP_REG_NO_TOOLS;
	}
	submission.status = check_pointers(registration, id);
	if (submission.status != ROCP_REG_SUCCESS)
		return submission.status;
	if (attach_is_opted_in(&settings))
		listener_start();
	submission.secure = settings_flag(&settings, SETTING_SECURE, false);

	guard_lock();
	objects_hold(survey_and_store, &submission);
	if (submission.entry) {
		id->handle = api_handle(submission.entry->api, submission.entry->instance);
		submission.status = delivery_offer(submission.entry, &settings);
		entry_release(submission.entry);
	} else if (submission.status == ROCP_REG_ROCPROFILER_ERROR) {
		reason_record(REASON_OUT_OF_MEMORY, 0, "registering a table", NULL, NULL);
	}
	guard_unlock();
	return submission.status;
}
