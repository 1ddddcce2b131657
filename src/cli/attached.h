/* Keeps tools attached to running processes for as long as the user wants. */
#pragma once

#include "attach/request.h"
#include "report/error.h"

struct attached_plan {
	int pid;
	bool with_descendants;
	double seconds; /* 0: until Enter or Ctrl-C */
	struct attach_order order;

	/* If set, called about ten times a second meanwhile. */
	void (*tick)(void *data);
	void *data;
};

enum attached_result {
	ATTACHED_NONE,           /* with `error` set */
	ATTACHED_SOME,           /* one that has the shim could not be attached */
	ATTACHED_DETACH_PENDING, /* one has not confirmed its detach */
	ATTACHED_ALL,
};

/*
 * Attaches, waits, and detaches, with a line on standard error for each process. It also stops
 * waiting once all have ended. A second Ctrl-C ends rocreg, and the targets detach by themselves.
 */
enum attached_result attached_run(const struct attached_plan *plan, GError **error);
