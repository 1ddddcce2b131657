/* SPDX-License-Identifier: MIT */
/* What a runtime calls to offer its dispatch tables to profiler tools. */
#pragma once

#include <rocprofiler-register/version.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ROCPROFILER_REGISTER_C_LINKAGE extern "C"
extern "C" {
#else
#define ROCPROFILER_REGISTER_C_LINKAGE
#endif

/* The library checks its pointers all the same, so it must not promise the compiler otherwise. */
#ifdef rocprofiler_register_EXPORTS
#define ROCPROFILER_REGISTER_NONNULL(...)
#else
#define ROCPROFILER_REGISTER_NONNULL(...) __attribute__((nonnull(__VA_ARGS__)))
#endif

#define ROCPROFILER_REGISTER_COMPUTE_VERSION_3(major, minor, patch) \
	(10000 * (major) + 100 * (minor) + (patch))
#define ROCPROFILER_REGISTER_COMPUTE_VERSION_1(major) \
	ROCPROFILER_REGISTER_COMPUTE_VERSION_3(major, 0, 0)
#define ROCPROFILER_REGISTER_COMPUTE_VERSION_2(major, minor) \
	ROCPROFILER_REGISTER_COMPUTE_VERSION_3(major, minor, 0)
#define ROCPROFILER_REGISTER_COMPUTE_VERSION_4(major, minor, patch, ignored) \
	ROCPROFILER_REGISTER_COMPUTE_VERSION_3(major, minor, patch)

/* The name of a runtime's import function, whose address shows which file registers. */
#define ROCPROFILER_REGISTER_IMPORT_FUNC(name) \
	ROCPROFILER_REGISTER_PP_COMBINE(rocprofiler_register_import_, name)

/* Defines that function. Use it at file scope, without a semicolon. */
#define ROCPROFILER_REGISTER_DEFINE_IMPORT(name, version)                     \
	ROCPROFILER_REGISTER_C_LINKAGE __attribute__((visibility("default"))) \
	uint32_t ROCPROFILER_REGISTER_IMPORT_FUNC(name)(void);                \
	uint32_t ROCPROFILER_REGISTER_IMPORT_FUNC(name)(void)                 \
	{                                                                     \
		return (version);                                             \
	}

typedef enum rocprofiler_register_error_code_t {
	ROCP_REG_SUCCESS = 0,
	ROCP_REG_NO_TOOLS = 1, /* not a failure: nobody is profiling yet */
	ROCP_REG_DEADLOCK = 2,
	ROCP_REG_BAD_API_TABLE_LENGTH = 3,
	ROCP_REG_UNSUPPORTED_API = 4,
	ROCP_REG_INVALID_API_ADDRESS = 5,
	ROCP_REG_ROCPROFILER_ERROR = 6,
	ROCP_REG_EXCESS_API_INSTANCES = 7,
	ROCP_REG_INVALID_ARGUMENT = 8,
	ROCP_REG_ATTACHMENT_NOT_AVAILABLE = 9,
	ROCP_REG_ERROR_CODE_END = 10,
} rocprofiler_register_error_code_t;

typedef uint32_t (*rocprofiler_register_import_func_t)(void);

/* The spelling is AMD's, and runtimes use it. */
typedef struct {
	uint64_t handle;
} rocprofiler_register_library_indentifier_t;

typedef struct rocprofiler_register_registration_info_t {
	size_t size;             /* of this struct, which may grow at the end */
	const char *common_name; /* valid for the life of the process */
	uint32_t lib_version;
	uint64_t api_table_length;
} rocprofiler_register_registration_info_t;

/* Returns non-zero to end the walk. */
typedef int (*rocprofiler_register_registration_info_cb_t)(
	rocprofiler_register_registration_info_t *info, void *data);

/*
 * Offers a runtime's tables to tools, which may replace their function pointers now or later.
 *
 * lib_name          "hip", "hsa", "roctx"... or a name in ROCPROFILER_REGISTER_EXTRA_APIS; copied
 * import_func       any function of the runtime's own file, never called; may be null
 * lib_version       from ROCPROFILER_REGISTER_COMPUTE_VERSION_3
 * api_tables        the array is copied; the tables must stay while the runtime is loaded
 * api_table_length  1 to 4096
 * register_id       receives a handle that is unique in the process
 *
 * The tables are kept after ROCP_REG_SUCCESS, ROCP_REG_NO_TOOLS and a refusal by the SDK.
 */
rocprofiler_register_error_code_t rocprofiler_register_library_api_table(
	const char *lib_name, rocprofiler_register_import_func_t import_func, uint32_t lib_version,
	void **api_tables, uint64_t api_table_length,
	rocprofiler_register_library_indentifier_t *register_id) ROCPROFILER_REGISTER_NONNULL(4, 6);

/* Returns static text, never null. */
const char *rocprofiler_register_error_string(rocprofiler_register_error_code_t code);

/* Calls back once per live registration, oldest first. Works from inside any tool callback. */
rocprofiler_register_error_code_t
rocprofiler_register_iterate_registration_info(rocprofiler_register_registration_info_cb_t callback,
					       void *data) ROCPROFILER_REGISTER_NONNULL(1);

#ifdef __cplusplus
}
#endif
