/* What an attacher sends. A sane request can be walked, as the shim does, with no more checks. */
#include "base/attach-protocol.h"
#include "fuzz/fuzz.h"

static void seed_request(const char *tools, uint32_t pairs, const char *strings, uint32_t size)
{
	const struct attach_request request = { ATTACH_MAGIC, (uint32_t)strlen(tools) + 1,
						(uint32_t)sizeof(pairs) + size, 0, 1 };
	g_autoptr(GString) seed = g_string_new_len((const char *)&request, sizeof(request));

	g_string_append_len(seed, tools, request.tools_size);
	g_string_append_len(seed, (const char *)&pairs, sizeof(pairs));
	g_string_append_len(seed, strings, size);
	seed_add(seed->str, seed->len);

	/* One pair more than it holds. */
	seed->str[sizeof(request) + request.tools_size]++;
	check_refused(seed->str, seed->len);
}

void fuzz_seeds(void)
{
	static const char strings[] = "NAME\0value\0EMPTY\0";

	seed_request("&0:/lib/b.so", 2, strings, sizeof(strings));
	seed_request("a", 0, "", 0);
}

bool fuzz_one(const char *bytes, size_t size)
{
	struct attach_request request;
	uint32_t pairs;

	if (size < sizeof(request))
		return false;
	memcpy(&request, bytes, sizeof(request));
	if (!attach_request_is_sane(&request))
		return false;

	size_t payload_size = (size_t)request.tools_size + request.environment_size;
	check(payload_size <= ATTACH_TOOLS_MAX + ATTACH_ENVIRONMENT_MAX);
	if (size - sizeof(request) < payload_size)
		return false;

	g_autofree char *payload = bytes_copy(bytes + sizeof(request), payload_size);
	if (!attach_payload_is_sane(&request, payload))
		return false;
	check(*payload && strlen(payload) + 1 == request.tools_size);
	memcpy(&pairs, payload + request.tools_size, sizeof(pairs));

	const char *at = payload + request.tools_size + sizeof(pairs);
	for (uint64_t strings = 2 * (uint64_t)pairs; strings > 0; strings--)
		at += strlen(at) + 1;
	check(at == payload + payload_size);
	return true;
}
