#include "shim/shim.h"

/* Runtimes print these and scripts match them, so they are part of AMD's interface. */
EXPORT const char *rocprofiler_register_error_string(rocprofiler_register_error_code_t code)
{
	switch (code) {
	case ROCP_REG_SUCCESS:
		return "Success";
	case ROCP_REG_NO_TOOLS:
		return "rocprofiler-register found no tools";
	case ROCP_REG_DEADLOCK:
		return "rocprofiler-register deadlocked";
	case ROCP_REG_BAD_API_TABLE_LENGTH:
		return "Library passed an invalid number of API tables";
	case ROCP_REG_UNSUPPORTED_API:
		return "Library's API is not supported";
	case ROCP_REG_INVALID_API_ADDRESS:
		return "Invalid API address (secure mode enabled)";
	case ROCP_REG_ROCPROFILER_ERROR:
		return "Unspecified rocprofiler-register error";
	case ROCP_REG_EXCESS_API_INSTANCES:
		return "Too many instances of the same library API were registered";
	case ROCP_REG_INVALID_ARGUMENT:
		return "rocprofiler-register API function was provided an invalid argument";
	case ROCP_REG_ATTACHMENT_NOT_AVAILABLE:
		return "rocprofiler-register attach was invoked, but the attachment library was never loaded.";
	default:
		return "rocprofiler_register_unknown_error";
	}
}
