/* SPDX-License-Identifier: MIT */
/*
 * Attaches profiler tools to running processes. Any thread may call any function at any time.
 * A failure prints its cause and remedy on standard error, unless ROCATTACH_LOG_LEVEL is "fatal".
 */
#pragma once

#include <rocprofiler-sdk-rocattach/defines.h>
#include <rocprofiler-sdk-rocattach/types.h>
#include <rocprofiler-sdk-rocattach/version.h>

ROCATTACH_EXTERN_C_INIT

/*
 * Starts the tools of ROCPROF_ATTACH_TOOL_LIBRARY in process `pid`, with the caller's variables
 * that start with ROCP. Returns once they run. They are detached if the caller ends.
 */
ROCATTACH_API rocattach_status_t rocattach_attach(int pid);

/* Returns once the tools have finished their output. 0 stands for every attached process. */
ROCATTACH_API rocattach_status_t rocattach_detach(int pid);

/*
 * Attaches to `pid` and its descendants, skipping those without the shim. Fails if none could be
 * attached, or with the last failure of one that has the shim; the others then stay attached.
 */
ROCATTACH_API rocattach_status_t rocattach_attach_tree(int pid);

/* Detaches what rocattach_attach_tree attached for that `pid`. */
ROCATTACH_API rocattach_status_t rocattach_detach_tree(int pid);

/* Any of the three may be null. */
ROCATTACH_API rocattach_status_t rocattach_get_version(uint32_t *major, uint32_t *minor,
						       uint32_t *patch);
ROCATTACH_API rocattach_status_t rocattach_get_version_triplet(rocattach_version_triplet_t *info);

/* Static text, or null for a value that is no status. */
ROCATTACH_API const char *rocattach_get_status_name(rocattach_status_t status);
ROCATTACH_API const char *rocattach_get_status_string(rocattach_status_t status);

ROCATTACH_EXTERN_C_FINI
