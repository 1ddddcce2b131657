/* The part of the public ROCAttach API that describes itself. The texts are AMD's interface. */
#include <stddef.h>

#include <rocprofiler-sdk-rocattach/rocattach.h>

#define STATUS(name, text) [ROCATTACH_STATUS_##name] = { "ROCATTACH_STATUS_" #name, text }

static const struct {
	const char *name;
	const char *text;
} statuses[ROCATTACH_STATUS_LAST] = {
	STATUS(SUCCESS, "Success"),
	STATUS(ERROR, "General error"),
	STATUS(ERROR_INVALID_ARGUMENT, "Invalid function argument"),
	STATUS(ERROR_NOT_SUPPORTED, "Attachment not supported on this platform"),
	STATUS(ERROR_PTRACE_ERROR, "General ptrace error"),
	STATUS(ERROR_PTRACE_OPERATION_NOT_PERMITTED,
	       "ptrace returned EPERM, operation not permitted"),
	STATUS(ERROR_PTRACE_PROCESS_NOT_FOUND, "ptrace returned ESRCH, no such process"),
};

const char *rocattach_get_status_name(rocattach_status_t status)
{
	return (unsigned int)status < ROCATTACH_STATUS_LAST ? statuses[status].name : NULL;
}

const char *rocattach_get_status_string(rocattach_status_t status)
{
	return (unsigned int)status < ROCATTACH_STATUS_LAST ? statuses[status].text : NULL;
}

rocattach_status_t rocattach_get_version(uint32_t *major, uint32_t *minor, uint32_t *patch)
{
	if (major)
		*major = ROCATTACH_VERSION_MAJOR;
	if (minor)
		*minor = ROCATTACH_VERSION_MINOR;
	if (patch)
		*patch = ROCATTACH_VERSION_PATCH;
	return ROCATTACH_STATUS_SUCCESS;
}

rocattach_status_t rocattach_get_version_triplet(rocattach_version_triplet_t *info)
{
	if (!info)
		return ROCATTACH_STATUS_ERROR_INVALID_ARGUMENT;
	return rocattach_get_version(&info->major, &info->minor, &info->patch);
}
