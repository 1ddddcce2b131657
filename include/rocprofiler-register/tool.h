/* SPDX-License-Identifier: MIT */
/*
 * What a tool calls to receive dispatch tables and wrap their functions, under rocprofiler-sdk,
 * the built-in host or neither. Every call is safe on any thread and inside any callback.
 * Since 0.7.0; AMD's library has none of this.
 */
#pragma once

#include <rocprofiler-register/rocprofiler-register.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `name` is valid for the life of the process, the array `tables` for the call. */
typedef void (*rocprofiler_register_table_cb_t)(const char *name, uint64_t version,
						uint64_t instance, void **tables, uint64_t count,
						void *data);

/*
 * Has `callback` called once for each live registration, past and future, on one thread at a time.
 * Past ones arrive before this returns or, from inside a callback, once that callback has ended.
 * The library that holds `callback` stays loaded for good. Subscribing twice changes nothing.
 */
rocprofiler_register_error_code_t
rocprofiler_register_subscribe(rocprofiler_register_table_cb_t callback, void *data);

/*
 * Ends a subscription, and waits up to two seconds for a call of it on another thread.
 * Returns ROCP_REG_INVALID_ARGUMENT if there is none, ROCP_REG_DEADLOCK if the wait ran out.
 */
rocprofiler_register_error_code_t
rocprofiler_register_unsubscribe(rocprofiler_register_table_cb_t callback, void *data);

typedef void (*rocprofiler_register_function_t)(void);

/* One wrapper on one slot. It belongs to the library, is never freed, and may grow at the end. */
typedef struct {
	rocprofiler_register_function_t next; /* read with ROCPROFILER_REGISTER_HOOK_NEXT */
	int active;                           /* read with ROCPROFILER_REGISTER_HOOK_ACTIVE */
} rocprofiler_register_hook_t;

/* What `wrapper` calls to pass a call on, with the type of `wrapper`. Read it on every call. */
#define ROCPROFILER_REGISTER_HOOK_NEXT(hook, wrapper) \
	((__typeof__(&(wrapper)))__atomic_load_n(&(hook)->next, __ATOMIC_ACQUIRE))

/* False once unhooked. A wrapper that is still called should then only pass the call on. */
#define ROCPROFILER_REGISTER_HOOK_ACTIVE(hook) __atomic_load_n(&(hook)->active, __ATOMIC_ACQUIRE)

/*
 * Puts `wrapper` outermost on `slot`, the address of a function pointer in a table. `*hook` is
 * written before the first call can arrive. The same slot and wrapper always give the same hook.
 * The library that holds `wrapper` stays loaded for good.
 * Returns ROCP_REG_INVALID_ARGUMENT for a null pointer, or a slot that holds null.
 */
rocprofiler_register_error_code_t
rocprofiler_register_hook(void *slot, rocprofiler_register_function_t wrapper,
			  const rocprofiler_register_hook_t **hook);

/*
 * Takes a hook out of its chain, wherever in the chain it is. Calls under way finish as they
 * began. Where foreign code has wrapped or copied the wrapper, it is still called, inactive.
 */
rocprofiler_register_error_code_t
rocprofiler_register_unhook(const rocprofiler_register_hook_t *hook);

#ifdef __cplusplus
}
#endif
