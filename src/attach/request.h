/* What is to be attached, and its way over the wire. */
#pragma once

#include "attach/connect.h"

/* AMD's own tool, which is looked for beside the target's SDK. */
#define ATTACH_DEFAULT_TOOL "librocprofiler-sdk-tool.so"

struct attach_order {
	const char *tools;   /* paths or library names, separated by colons */
	char **variables;    /* NAME=VALUE, for the length of the attach */
	bool tools_are_ours; /* so a different file at the same path in the target will not do */
};

/* Ours that start with ROCP, but for the two that would choose the tool or the SDK. */
char **attach_inherited_variables(void);

typedef struct request request_t;

/* Checks the tools against the target's view of the files. */
struct request *request_new(const struct attach_order *order, const struct attach_target *target,
			    GError **error);
void request_free(struct request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request_t, request_free)

/* A failure shows in the reply, or its absence. */
void request_send(const struct request *request, const struct connection *connection);
