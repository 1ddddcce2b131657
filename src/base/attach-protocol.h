/*
 * What an attacher and a shim say to each other, over an abstract Unix stream socket.
 *
 *	attacher: request, tools, environment      shim: reply, once the tools run
 *	attacher: end of its stream                shim: reply, once they have detached
 *
 * So an attacher that dies has asked for a detach. The two ends may be different builds.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Where a target that opted in listens: this, its own PID, a dash and 16 random hex digits. */
#define ATTACH_LISTENER_PREFIX "rocreg-attach-"
/* Where an attacher waits for the worker that it has started: this and 16 hex digits. */
#define ATTACH_CALLBACK_PREFIX "rocreg-callback-"

/* Followed by a digit, this stands in the list of tools for a descriptor sent with the request. */
#define ATTACH_PASSED_FILE '&'

enum {
	ATTACH_MAGIC = 0x31415252, /* "RRA1" */
	ATTACH_TOOLS_MAX = 64 << 10,
	ATTACH_ENVIRONMENT_MAX = 16 << 20,
	ATTACH_PASSED_FILES_MAX = 10,
};

struct attach_request {
	uint32_t magic;
	uint32_t tools_size;       /* a colon-separated list, with its NUL */
	uint32_t environment_size; /* AMD's buffer: a count, then name\0value\0 for each */
	uint32_t reserved;
	uint64_t secret; /* from struct borrow_arguments, or 0 */
};

enum attach_verdict {
	ATTACH_DONE,
	ATTACH_FAILED,
	ATTACH_BAD_REQUEST,
	ATTACH_FORBIDDEN,
	ATTACH_TAKEN,
	ATTACH_BAD_TOOL,
};

struct attach_reply {
	uint32_t magic;
	uint32_t verdict;
	int32_t worker; /* its thread id, which ends just after the last reply */
	char message[1012];
};

/* Checks the header alone, so that nothing is allocated for a bad one. */
bool attach_request_is_sane(const struct attach_request *request);

/* Checks what follows a sane header. */
bool attach_payload_is_sane(const struct attach_request *request, const char *payload);

/* Fills in the abstract address of `name`, and returns its length. */
socklen_t attach_address(struct sockaddr_un *address, const char *name);
socklen_t attach_callback_address(struct sockaddr_un *address, uint64_t token);
