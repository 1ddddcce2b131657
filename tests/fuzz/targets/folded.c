/* Folded stacks. */
#include "report/folded.h"

#include "fuzz/profiles.h"

void fuzz_seeds(void)
{
	seed_add_literal("main;solve;f(int, char*) 120\nmain;solve 3\nworker;[truncated];g 7\n");
	seed_add_literal("\xef\xbb\xbf# a title\r\n\r\n a;</script>\xc3\xa9;a\t2.5 \r\na 1");
}

bool fuzz_one(const char *bytes, size_t size)
{
	GError *error = NULL;
	g_autoptr(profile_t) profile = folded_parse(bytes, size, &error);

	if (check_outcome(profile != NULL, &error))
		profile_check(profile);
	return profile != NULL;
}
