/* Whether a process can be attached to, and how. It is only looked at, never touched. */
#pragma once

#include "attach/error.h"
#include "base/anchor.h"
#include "base/objects.h"
#include "proc/proc.h"

enum attach_route {
	ATTACH_ROUTE_SOCKET,
	ATTACH_ROUTE_PTRACE
};

struct attach_target {
	int pid;
	int thread; /* a live one, through which /proc is read */
	struct proc_status status;
	enum attach_route route;

	GPtrArray *listeners; /* names of sockets that claim to be its own */

	struct anchor anchor;
	GArray *safe_code; /* struct address_range: no lock that the stub needs is held there */
	struct address_range loader;
	struct address_range own_allocator; /* empty if it uses libc's */
};

/* Clear `target` even on failure. */
bool attach_assess(int pid, struct attach_target *target, GError **error);

/* For when the listeners turn out to be somebody else's. */
bool attach_assess_ptrace(struct attach_target *target, GError **error);

typedef struct attach_target attach_target_t;
void attach_target_clear(struct attach_target *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attach_target_t, attach_target_clear)

/* Explains the kernel's refusal to let us trace it. Returns false. */
bool attach_fail_for_rights(const struct attach_target *target, GError **error);
