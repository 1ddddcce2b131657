/* Runs a target under libFuzzer, with its seeds in the folder "corpus". */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void seed_add(const void *bytes, size_t size)
{
	static int count;
	g_autofree char *path = g_strdup_printf("corpus/seed-%d", ++count);

	check(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

void check_fail(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
	abort();
}

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv)
{
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	check(g_mkdir_with_parents("corpus", 0777) == 0);
	fuzz_seeds();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_one(size ? (const char *)bytes : "", size);
	return 0;
}
