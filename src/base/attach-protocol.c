#include "base/attach-protocol.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/span.h"

bool attach_request_is_sane(const struct attach_request *request)
{
	return request->magic == ATTACH_MAGIC && !request->reserved && request->tools_size > 1 &&
	       request->tools_size <= ATTACH_TOOLS_MAX &&
	       request->environment_size >= sizeof(uint32_t) &&
	       request->environment_size <= ATTACH_ENVIRONMENT_MAX;
}

bool attach_payload_is_sane(const struct attach_request *request, const char *payload)
{
	const char *at = payload + request->tools_size;
	const char *end = at + request->environment_size;
	uint32_t pairs;

	if (memchr(payload, '\0', request->tools_size) != at - 1)
		return false;
	memcpy(&pairs, at, sizeof(pairs));
	at += sizeof(pairs);
	for (uint64_t strings = 2 * (uint64_t)pairs; strings > 0; strings--) {
		at = memchr(at, '\0', end - at);
		if (!at)
			return false;
		at++;
	}
	return at == end;
}

socklen_t attach_address(struct sockaddr_un *address, const char *name)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	span_copy(span_of(name), address->sun_path + 1, sizeof(address->sun_path) - 1);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 +
			   strlen(address->sun_path + 1));
}

socklen_t attach_callback_address(struct sockaddr_un *address, uint64_t token)
{
	char name[64];

	snprintf(name, sizeof(name), ATTACH_CALLBACK_PREFIX "%016" PRIx64, token);
	return attach_address(address, name);
}
