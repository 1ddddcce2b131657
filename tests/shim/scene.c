#include "shim/scene.h"

static const char *setting(const char *name, const char *fallback)
{
	return g_getenv(name) ? g_getenv(name) : fallback;
}

static const char *target_build(void)
{
	return setting("TARGET_BUILD", BUILD_DIR);
}

bool target_is_musl(void)
{
	return streq(setting("TARGET_LIBC", ""), "musl");
}

bool target_is_emulated(void)
{
	return *setting("TARGET_EMULATOR", "") != '\0';
}

int scene_setup(void **state)
{
	if (test_setup(state) != 0)
		return -1;
	g_setenv("FIXTURES", text("%s/tests/fixtures", target_build()), TRUE);
	g_setenv("LIB", text("%s/lib", target_build()), TRUE);
	must_run("mkdir shim && cp \"$LIB/librocprofiler-register.so.0\" shim");
	place("runtime", "path/libamdhip64.so.7");
	return 0;
}

void place(const char *fixture, const char *path)
{
	must_run("install -D \"$FIXTURES/libshim-%s.so\" '%s'", fixture, path);
}

struct outcome launch(const char *variables, const char *program, const char *arguments)
{
	return must_run(PATHS "%s %s \"$FIXTURES/shim-%s\" %s", variables,
			setting("TARGET_EMULATOR", ""), program, arguments);
}

struct outcome play(const char *variables, const char *script)
{
	return launch(variables, "player", text("\"%s\"", script));
}

const char *joined(const char *output)
{
	g_autofree char *copy = g_strchomp(g_strdup(output));

	return text("%s", g_strdelimit(copy, "\n", '|'));
}
