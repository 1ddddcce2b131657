/* SPDX-License-Identifier: MIT */
/*
 * The entry points of a tool, laid out as rocprofiler-sdk 1.0 and later expect them, for tools
 * that are built without the SDK. A tool that includes the SDK's headers has them from there,
 * and leaves this one out.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
	size_t size;
	const char *name; /* the tool may set it */
	uint32_t handle;
} rocprofiler_client_id_t;

typedef struct {
	uint64_t handle;
} rocprofiler_context_id_t;

/* Finalises the calling tool now instead of at exit. */
typedef void (*rocprofiler_client_finalize_t)(rocprofiler_client_id_t client);
typedef void (*rocprofiler_client_detach_t)(rocprofiler_client_id_t client);

typedef struct {
	size_t size;
	int (*initialize)(rocprofiler_client_finalize_t finalize_early, void *tool_data);
	void (*finalize)(void *tool_data);
	void *tool_data;
} rocprofiler_tool_configure_result_t;

typedef struct {
	size_t size;
	/* Returns non-zero to refuse the attach. `detach` is null. */
	int (*tool_attach)(rocprofiler_client_detach_t detach, rocprofiler_context_id_t *contexts,
			   uint64_t context_count, void *tool_data);
	void (*tool_detach)(void *tool_data);
	void *tool_data;
} rocprofiler_tool_configure_attach_result_t;

/* Defining this makes a library or program a tool. It returns null to decline. */
__attribute__((visibility("default"))) rocprofiler_tool_configure_result_t *
rocprofiler_configure(uint32_t version, const char *runtime_version, uint32_t priority,
		      rocprofiler_client_id_t *client);

/* Optional: lets a tool be told of each attach and detach. */
__attribute__((visibility("default"))) rocprofiler_tool_configure_attach_result_t *
rocprofiler_configure_attach(uint32_t version, const char *runtime_version, uint32_t priority,
			     rocprofiler_client_id_t *client);

#ifdef __cplusplus
}
#endif
