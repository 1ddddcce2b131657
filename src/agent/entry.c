/* The ways into the agent: being preloaded, being attached, and the loading of any library. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <rocprofiler-register/tool-protocol.h>

#include "agent/imports.h"
#include "agent/place.h"
#include "agent/session.h"
#include "base/macro.h"
#include "base/objects.h"
#include "base/rank.h"

/* Nodes that are set up alike can have the same place, so a rank is always taken to be away. */
static bool is_away_from_rocreg(void)
{
	const char *theirs = secure_getenv(ENV_RECORDING_PLACE);
	const struct place ours = place_of_recording(session_folder());

	return rank_from_environment() >= 0 || (theirs && *ours.text && !streq(theirs, ours.text));
}

static void start_if_preloaded(void)
{
	static bool tried;

	/* A library that does not link libc can be initialised before there is an environment. */
	if (!environ || __atomic_exchange_n(&tried, true, __ATOMIC_RELAXED))
		return;
	if (!session_flag(ENV_PRELOADED))
		return;

	/* A missing folder is no news to a daemon's child that has outlived rocreg. */
	int error = -session_start(true);
	if (error && (error != ENOENT || is_away_from_rocreg()))
		dprintf(STDERR_FILENO, "rocreg: %s (%d) is not recorded: %s: %s\n",
			program_invocation_short_name, getpid(), session_folder(), strerror(error));
}

static void library_loaded(void)
{
	int saved_errno = errno;

	start_if_preloaded();
	if (session_number() != 0)
		imports_catch_up();
	errno = saved_errno;
}

/* Instrumented code cannot run before its sanitizer's runtime is initialised. */
#ifdef ROCREG_SANITIZED
static bool may_run;
#else
static bool may_run = true;
#endif

/*
 * glibc's start files make every library call this, if it exists, once the library is relocated and
 * before its constructors run. Preloaded libraries are initialised last, so it also starts us
 * early.
 */
EXPORT void __gmon_start__(void);

__attribute__((no_sanitize("address", "thread"))) void __gmon_start__(void)
{
	if (may_run)
		library_loaded();
}

__attribute__((constructor)) static void agent_loaded(void)
{
	may_run = true;
	library_loaded();
}

__attribute__((destructor)) static void agent_exiting(void)
{
	session_exiting();
}

static bool attached;

/* Libraries that are loaded from now on can then find __gmon_start__. */
static void agent_make_global(void)
{
	static bool global;
	struct object_copy self;

	if (global || !objects_find(&attached, &self))
		return;
	global = dlopen(self.name, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) != NULL;
	dlerror();
}

/* Returns 0, or an errno: EBUSY if the process is being recorded already. */
static int agent_attach(UNUSED rocprofiler_client_detach_t detach,
			UNUSED rocprofiler_context_id_t *contexts, UNUSED uint64_t count,
			UNUSED void *data)
{
	agent_make_global();

	int error = session_start(false);
	if (!error)
		attached = true;
	return -error;
}

static void agent_detach(UNUSED void *data)
{
	if (attached)
		session_stop();
	attached = false;
}

EXPORT rocprofiler_tool_configure_attach_result_t *
rocprofiler_configure_attach(UNUSED uint32_t version, UNUSED const char *runtime_version,
			     UNUSED uint32_t priority, rocprofiler_client_id_t *client)
{
	static rocprofiler_tool_configure_attach_result_t result = {
		.size = sizeof(result),
		.tool_attach = agent_attach,
		.tool_detach = agent_detach,
	};

	if (client)
		client->name = "rocreg";
	return &result;
}
