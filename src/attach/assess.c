#include "attach/assess.h"

#include <errno.h>
#include <unistd.h>

#include "base/attach-protocol.h"
#include "base/macro.h"
#include "base/remote.h"

#define OPT_IN "start it with ROCP_TOOL_ATTACH=1"

void attach_target_clear(struct attach_target *target)
{
	g_clear_pointer(&target->listeners, g_ptr_array_unref);
	g_clear_pointer(&target->safe_code, g_array_unref);
}

static bool belongs_to_another(const struct attach_target *target)
{
	return geteuid() != 0 && target->status.uid != geteuid();
}

bool attach_fail_for_rights(const struct attach_target *target, GError **error)
{
	g_autofree char *yama = NULL;

	if (belongs_to_another(target))
		return attach_fail(error, FORBIDDEN, "process %d belongs to user %u; attach as %s",
				   target->pid, target->status.uid,
				   target->status.uid ? "that user, or as root" : "root");
	if (g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &yama, NULL, NULL) &&
	    yama[0] != '0')
		return attach_fail(
			error, FORBIDDEN,
			"process %d may not be traced, as kernel.yama.ptrace_scope is %c; %s" OPT_IN,
			target->pid, yama[0], yama[0] == '3' ? "" : "attach as root, or ");
	return attach_fail(
		error, FORBIDDEN,
		"process %d may not be traced from here; get CAP_SYS_PTRACE (in Docker, --cap-add SYS_PTRACE), or " OPT_IN,
		target->pid);
}

static GPtrArray *find_listeners(const struct attach_target *target)
{
	g_autofree char *prefix =
		g_strdup_printf(" @" ATTACH_LISTENER_PREFIX "%d-", target->status.inner_pid);
	g_autofree char *path = g_strdup_printf("/proc/%d/net/unix", target->thread);
	g_autofree char *sockets = NULL;
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	g_file_get_contents(path, &sockets, NULL, NULL);
	for (const char *at = sockets; at && (at = strstr(at, prefix)); at++) {
		char *name = g_strndup(at + 2, strcspn(at + 2, "\n"));

		/* A connection is listed under its listener's name. */
		if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
			g_free(name);
		else
			g_ptr_array_add(names, name);
	}
	return names;
}

struct code {
	struct address_range range;
	bool is_libc;
	bool is_ours;
};

struct survey {
	struct attach_target *target;
	GArray *code;
	int read_error;
	bool has_other_shim;
};

static bool is_loader(const char *file)
{
	return starts_with(file, "ld-") && strstr(file, ".so");
}

static bool is_libc(const char *file)
{
	return starts_with(file, "libc.so") || starts_with(file, "libc-2.") ||
	       starts_with(file, "libpthread") || starts_with(file, "libdl.so") ||
	       starts_with(file, "libdl-2.") || is_loader(file);
}

static void survey_shim(struct survey *survey, const struct mapping *mapping)
{
	struct attach_target *target = survey->target;
	struct anchor anchor;
	int error;

	if (!mapping->writable || target->anchor.serves_attach)
		return;
	error = remote_find_anchor(target->thread, mapping, &anchor);
	if (error == -ENOENT) {
		survey->has_other_shim = true;
	} else if (error) {
		survey->read_error = -error;
	} else {
		target->anchor = anchor;
	}
}

static bool survey_mapping(const struct mapping *mapping, void *data)
{
	struct survey *survey = data;
	const char *file = path_basename(mapping->path);
	bool is_shim = starts_with(file, "librocprofiler-register");
	const struct code code = {
		.range = { mapping->start, mapping->end },
		.is_libc = is_libc(file),
		.is_ours = is_shim || starts_with(file, "librocreg-agent") || streq(file, "[vdso]"),
	};

	if (is_shim)
		survey_shim(survey, mapping);
	if (mapping->executable)
		g_array_append_val(survey->code, code);
	/* musl's loader is its libc too, and makes every system call. */
	if (mapping->executable && is_loader(file) && !starts_with(file, "ld-musl"))
		survey->target->loader = code.range;
	return false;
}

static void note_safe_code(struct attach_target *target, const GArray *all)
{
	target->safe_code = g_array_new(FALSE, FALSE, sizeof(struct address_range));
	for (guint i = 0; i < all->len; i++) {
		const struct code *code = &g_array_index(all, struct code, i);

		if (code->is_libc)
			continue;
		if (range_contains(code->range, target->anchor.allocator))
			target->own_allocator = code->range;
		else if (!code->is_ours)
			g_array_append_val(target->safe_code, code->range);
	}
}

static bool find_shim(struct attach_target *target, GError **error)
{
	g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct code));
	struct survey survey = { .target = target, .code = code };
	int result = maps_walk(target->thread, survey_mapping, &survey);
	int problem = result < 0 ? -result : survey.read_error;

	if (target->anchor.serves_attach) {
		note_safe_code(target, code);
		return true;
	}
	if (problem == EACCES || problem == EPERM)
		return attach_fail_for_rights(target, error);
	if (problem)
		return attach_fail(error, NO_PROCESS, "process %d has just ended", target->pid);
	if (target->anchor.self)
		return attach_fail(error, FAILED, "process %d is still loading the shim; try again",
				   target->pid);
	if (survey.has_other_shim)
		return attach_fail(
			error, NO_SHIM,
			"process %d (%s) runs AMD's rocprofiler-register, not this shim; start it with rocreg run",
			target->pid, target->status.name);
	return attach_fail(
		error, NO_SHIM,
		"process %d (%s) has not loaded the shim; attach once it has loaded its runtime, or start it with rocreg run",
		target->pid, target->status.name);
}

bool attach_assess_ptrace(struct attach_target *target, GError **error)
{
	target->route = ATTACH_ROUTE_PTRACE;
	if (!find_shim(target, error))
		return false;
	if (target->anchor.attacher)
		return attach_fail(error, TAKEN,
				   "process %d has a tool attached already; detach that first",
				   target->pid);
	if (target->status.tracer)
		return attach_fail(
			error, PTRACE,
			"process %d is traced by a debugger (%d); detach that, or " OPT_IN,
			target->pid, target->status.tracer);
	if (target->pid == getpid())
		return attach_fail(error, BAD_ARGUMENT, "process %d cannot trace itself; " OPT_IN,
				   target->pid);
	if (target->status.has_strict_seccomp)
		return attach_fail(
			error, UNSUPPORTED,
			"process %d is in strict seccomp mode; name the tool at start-up",
			target->pid);
	/* AVX implies the stub's xsave. */
	if (!target->anchor.borrow_stub || !__builtin_cpu_supports("avx"))
		return attach_fail(
			error, UNSUPPORTED,
			"attaching to process %d by ptrace needs x86-64 with AVX; " OPT_IN,
			target->pid);
	return true;
}

static int adopt_live_thread(struct attach_target *target)
{
	int thread = proc_live_thread(target->pid);
	struct proc_status status;

	if (!thread || !proc_read_status(thread, &status))
		return 0;
	target->status.state = status.state;
	target->status.tracer = status.tracer;
	return thread;
}

bool attach_assess(int pid, struct attach_target *target, GError **error)
{
	*target = (struct attach_target){ .pid = pid };
	if (pid <= 0)
		return attach_fail(error, BAD_ARGUMENT, "%d is not a PID", pid);
	if (!proc_read_status(pid, &target->status))
		return attach_fail(error, NO_PROCESS,
				   "there is no process %d; check the PID with ps", pid);
	if (target->status.process != pid)
		return attach_fail(error, BAD_ARGUMENT, "%d is a thread; attach to its process, %d",
				   pid, target->status.process);
	target->thread = target->status.state == 'Z' ? adopt_live_thread(target) : pid;
	if (!target->thread)
		return attach_fail(error, NO_PROCESS, "process %d has ended", pid);

	if (belongs_to_another(target))
		return attach_fail_for_rights(target, error);
	if (target->status.state == 'T')
		return attach_fail(error, FAILED,
				   "process %d is stopped; continue it with kill -CONT %d", pid,
				   pid);
	target->listeners = find_listeners(target);
	/* A debugger that holds it still holds its listener too. */
	if (target->listeners->len && target->status.state != 't')
		return true;
	return attach_assess_ptrace(target, error);
}
