/* The page of a flame graph, less the style and the script, which its reader passes over. */
#include "report/flame.h"

#include "fuzz/profiles.h"

void fuzz_seeds(void)
{
	seed_add_literal(
		"<script id=\"data\" type=\"application/json\" data-kind=\"rocreg-sample\">"
		"{\"version\":1,\"clock\":\"cpu\",\"period\":1000,\n\"threads\":["
		"{\"name\":\"a\",\"pid\":7,\"tid\":7,\"parent\":0,\"self\":0},"
		"{\"name\":\"b\",\"pid\":7,\"tid\":8,\"parent\":7,\"rank\":2,\"self\":0.5}],\n"
		"\"names\":[\"main\",\"[truncated]\",\"f\\u003c\"],\n"
		"\"nodes\":[0,0,0,2,2,3000.25,3,2,1000,1,1,2000]}</script>");
}

bool fuzz_one(const char *bytes, size_t size)
{
	GError *error = NULL;
	g_autoptr(profile_t) profile = flame_parse(bytes, size, &error);

	if (check_outcome(profile != NULL, &error))
		profile_check(profile);
	return profile != NULL;
}
