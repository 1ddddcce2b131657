#include "shim/startup.h"

#include <errno.h>
#include <stdlib.h>

#include "base/guard.h"
#include "base/reasons.h"
#include "shim/attach/borrowed.h"
#include "shim/attach/channel.h"
#include "shim/attach/listener.h"
#include "shim/attach/session.h"
#include "shim/turn.h"
#include "shim/twin.h"

struct anchor anchor = {
	.magic = ANCHOR_MAGIC,
	.self = &anchor,
	.size = sizeof(anchor),
	.version = ROCPROFILER_REGISTER_VERSION_STRING,
	.reasons = &reasons,
	.allocator = (const void *)calloc,
};

static void after_fork_in_child(void)
{
	int saved_errno = errno;

	turn_after_fork();
	channels_after_fork();
	session_after_fork();
	listener_after_fork();
	errno = saved_errno;
}

/*
 * Every start calls these. Taking their addresses has the loader bind them with its other
 * relocations, which is cheaper than the lazy binding that suits the rest.
 */
static void bind_early(void)
{
	__asm__ volatile(""
			 :
			 : "r"(dl_iterate_phdr), "r"(pthread_mutex_lock), "r"(pthread_mutex_unlock),
			   "r"(pthread_self), "r"(pthread_setcancelstate), "r"(strcmp), "r"(strlen),
			   "r"(__errno_location));
}

static __attribute__((constructor)) void start(void)
{
	struct settings settings;

	bind_early();
	if (!twin_is_first())
		return;
	guard_set_child_handler(after_fork_in_child);
#ifdef __x86_64__
	anchor.borrow_stub = (const void *)borrow_stub;
#endif
	anchor.serves_attach = 1;

	settings_read(&settings);
	if (attach_is_opted_in(&settings))
		listener_start();
}
