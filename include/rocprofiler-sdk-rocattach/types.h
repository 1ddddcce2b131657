/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

typedef enum rocattach_status_t {
	ROCATTACH_STATUS_SUCCESS = 0,
	ROCATTACH_STATUS_ERROR = 1, /* no shim, a stopped process, a tool that fails */
	ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT = 2, /* a bad tool; already, or not, attached */
	ROCATTACH_STATUS_ERROR_NOT_SUPPORTED = 3,
	ROCATTACH_STATUS_ERROR_PTRACE_ERROR = 4, /* a debugger has it, or no thread is safe */
	ROCATTACH_STATUS_ERROR_PTRACE_OPERATION_NOT_PERMITTED = 5,
	ROCATTACH_STATUS_ERROR_PTRACE_PROCESS_NOT_FOUND = 6,
	ROCATTACH_STATUS_LAST = 7,
} rocattach_status_t;

typedef struct rocattach_version_triplet_t {
	uint32_t major;
	uint32_t minor;
	uint32_t patch;
} rocattach_version_triplet_t;
