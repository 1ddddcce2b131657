/* For the programs that tests run. */
#pragma once

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define DESCRIPTOR_LIMIT 32

/* The leak sanitizer needs some at exit. */
static inline void descriptors_give_back(void)
{
	for (int fd = STDERR_FILENO + 1; fd < DESCRIPTOR_LIMIT; fd++)
		close(fd);
}

static inline void descriptors_use_up(void)
{
	atexit(descriptors_give_back);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ DESCRIPTOR_LIMIT, DESCRIPTOR_LIMIT });
	while (dup(STDERR_FILENO) >= 0)
		;
}
