#include "base/loader-state.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/symbols.h"

static bool stuck;

bool loader_is_usable(void)
{
	return !stuck;
}

#ifdef __GLIBC__
/*
 * fork() resets dl_load_lock, but not dl_load_write_lock right after it (posix/fork.c and
 * sysdeps/generic/ldsodefs.h). Their offset is private, but such a pair is unmistakable.
 */
static bool has_held_lock(const char *state, size_t size)
{
	static const pthread_mutex_t fresh = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

	for (size_t at = 0; at + 2 * sizeof(fresh) <= size; at += sizeof(long)) {
		const pthread_mutex_t *pair = (const void *)(state + at);

		if (pair[1].__data.__kind == fresh.__data.__kind && pair[1].__data.__lock &&
		    memcmp(pair[0].__size, fresh.__size, sizeof(fresh)) == 0)
			return true;
	}
	return false;
}

void loader_check_after_fork(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_BASE);
	const ElfW(Sym) *debug;
	const ElfW(Sym) *state;
	struct symbols symbols;

	if (!header)
		return;

	const struct dl_phdr_info loader = {
		.dlpi_addr = (uintptr_t)header,
		.dlpi_phdr = (const void *)((const char *)header + header->e_phoff),
		.dlpi_phnum = header->e_phnum,
	};
	if (!symbols_open(&symbols, &loader))
		return;
	debug = symbols_find(&symbols, "_r_debug");
	state = symbols_find(&symbols, "_rtld_global");
	if (debug && ((const struct r_debug *)symbols_address(&symbols, debug))->r_state)
		stuck = true;
	if (state && has_held_lock(symbols_address(&symbols, state), state->st_size))
		stuck = true;
}
#else
/* musl holds its loader's locks across a fork. */
void loader_check_after_fork(void)
{
}
#endif
