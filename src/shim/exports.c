/* The way in: each export goes to the first copy of the shim, and leaves the caller as it was. */
#include <errno.h>
#include <pthread.h>

#include "shim/attach/session.h"
#include "shim/delivery.h"
#include "shim/hooks.h"
#include "shim/registration.h"
#include "shim/registry.h"
#include "shim/subscribers.h"
#include "shim/twin.h"

/* AMD keeps these out of its header; the SDK and attachers look them up by name. */
status_t rocprofiler_register_invoke_all_registrations(void);
status_t rocprofiler_register_invoke_nonpropagated_registrations(void);

/* These two are wider than their status, as AMD's attacher compares all of rax with zero. */
uintptr_t rocprofiler_register_attach(const char *environment, const char *tool);
uintptr_t rocprofiler_register_detach(void);

struct caller_state {
	int error_number;
	int cancel_state;
};

static struct caller_state caller_save(void)
{
	struct caller_state state = { .error_number = errno };

	/* A thread that was cancelled in here would keep our locks for ever. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
	return state;
}

static void caller_restore(const struct caller_state *state)
{
	pthread_setcancelstate(state->cancel_state, NULL);
	errno = state->error_number;
}

#define ENTER(function, ...)                                                                      \
	const struct caller_state caller_state __attribute__((cleanup(caller_restore), unused)) = \
		caller_save();                                                                    \
	__typeof__(function) *first_copy = twin_function(#function);                              \
	if (first_copy)                                                                           \
	return first_copy(__VA_ARGS__)

EXPORT status_t rocprofiler_register_library_api_table(
	const char *lib_name, rocprofiler_register_import_func_t import_func, uint32_t lib_version,
	void **api_tables, uint64_t api_table_length,
	rocprofiler_register_library_indentifier_t *register_id)
{
	ENTER(rocprofiler_register_library_api_table, lib_name, import_func, lib_version,
	      api_tables, api_table_length, register_id);

	const struct registration registration = {
		.name = lib_name,
		.import_function = (const void *)import_func,
		.caller = __builtin_return_address(0),
		.version = lib_version,
		.tables = api_tables,
		.count = api_table_length,
	};
	return registration_submit(&registration, register_id);
}

EXPORT status_t rocprofiler_register_iterate_registration_info(
	rocprofiler_register_registration_info_cb_t callback, void *data)
{
	ENTER(rocprofiler_register_iterate_registration_info, callback, data);
	return registry_iterate(callback, data);
}

EXPORT status_t rocprofiler_register_invoke_all_registrations(void)
{
	ENTER(rocprofiler_register_invoke_all_registrations, );
	return delivery_invoke(DELIVERY_RESEND_ALL);
}

EXPORT status_t rocprofiler_register_invoke_nonpropagated_registrations(void)
{
	ENTER(rocprofiler_register_invoke_nonpropagated_registrations, );
	return delivery_invoke(DELIVERY_RESEND_REFUSED);
}

EXPORT uintptr_t rocprofiler_register_attach(const char *environment, const char *tool)
{
	ENTER(rocprofiler_register_attach, environment, tool);
	return session_begin_for_caller(environment, tool);
}

EXPORT uintptr_t rocprofiler_register_detach(void)
{
	ENTER(rocprofiler_register_detach, );
	return session_end_for_caller();
}

EXPORT status_t rocprofiler_register_subscribe(rocprofiler_register_table_cb_t callback, void *data)
{
	ENTER(rocprofiler_register_subscribe, callback, data);

	status_t status = subscribers_add(callback, data);

	if (status == ROCP_REG_SUCCESS)
		delivery_catch_up();
	return status;
}

EXPORT status_t rocprofiler_register_unsubscribe(rocprofiler_register_table_cb_t callback,
						 void *data)
{
	ENTER(rocprofiler_register_unsubscribe, callback, data);
	return subscribers_remove(callback, data);
}

EXPORT status_t rocprofiler_register_hook(void *slot, rocprofiler_register_function_t wrapper,
					  const rocprofiler_register_hook_t **hook)
{
	ENTER(rocprofiler_register_hook, slot, wrapper, hook);
	return hooks_add(slot, wrapper, hook);
}

EXPORT status_t rocprofiler_register_unhook(const rocprofiler_register_hook_t *hook)
{
	ENTER(rocprofiler_register_unhook, hook);
	return hooks_remove(hook);
}
