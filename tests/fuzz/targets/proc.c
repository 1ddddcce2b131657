/* /proc/PID/status and /proc/PID/syscall. A program chooses its own name, which is in the first. */
#include "proc/proc.h"

#include <inttypes.h>

#include "fuzz/fuzz.h"

#define AFTER_NAME                                                                             \
	"\nUmask:\t0022\nState:\tS (sleeping)\nTgid:\t70\nPid:\t71\nPPid:\t7\nTracerPid:\t9\n" \
	"Uid:\t1000\t1\t1\t1\nGid:\t100\t1\t1\t1\nGroups:\t4 24\nNSpid:\t71\t12\t3\n"          \
	"VmSize:\t  2484 kB\nSeccomp:\t2\nx86_Thread_features:\t\n"                            \
	"x86_Thread_features_locked:\tshstk\n"

void fuzz_seeds(void)
{
	seed_add_literal("Name:\tPPid:\t1\\n\\\\" AFTER_NAME);
	seed_add_literal("202 0x55d0 0x80 0x0 0x0 0x0 0xffffffff 0x7ffc1c2e8a10 0x7f2a9c0a4f16\n");
	seed_add_literal("-1 0x7ffc1c2e8a10 0x401136\n");
	seed_add_literal("running\n");
}

/* Whatever the name is, it comes back, and changes no other field. */
static void check_as_name(const char *text)
{
	struct proc_status status;
	g_autofree char *name = g_strndup(text, sizeof(status.name) - 1);
	g_autoptr(GString) file = g_string_new(name);

	g_string_replace(file, "\\", "\\\\", 0);
	g_string_replace(file, "\n", "\\n", 0);
	g_string_append(g_string_prepend(file, "Name:\t"), AFTER_NAME);
	check(proc_parse_status(file->str, &status) && streq(status.name, name));
	check(status.state == 'S' && status.process == 70 && status.inner_pid == 3);
	check(status.parent == 7 && status.tracer == 9 && status.uid == 1000 && status.gid == 100);
	check(status.has_memory && !status.has_strict_seccomp && !status.has_shadow_stack);
}

/* Written as the kernel would, it is read the same. */
static void check_position(const struct proc_position *position)
{
	g_autoptr(GString) line = g_string_new(NULL);
	struct proc_position again;

	g_string_printf(line, "%ld", position->call.number);
	for (size_t i = 0; position->call.number >= 0 && i < 6; i++)
		g_string_append_printf(line, " 0x%" PRIx64, position->call.arguments[i]);
	g_string_append_printf(line, " 0x%" PRIx64 " 0x%" PRIx64 "\n", position->stack_pointer,
			       position->program_counter);
	check(proc_parse_position(line->str, &again));
	check(memcmp(&again.call, &position->call, sizeof(again.call)) == 0);
	check(again.stack_pointer == position->stack_pointer);
	check(again.program_counter == position->program_counter);
}

bool fuzz_one(const char *bytes, size_t size)
{
	g_autofree char *text = g_strndup(bytes, size);
	struct proc_position position;
	struct proc_status status;

	check_as_name(text);
	if (!proc_parse_position(text, &position))
		return proc_parse_status(text, &status);
	check_position(&position);
	return true;
}
