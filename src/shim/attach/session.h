/* One attachment, whoever asked for it and however. There is at most one at a time. */
#pragma once

#include "base/attach-protocol.h"
#include "shim/shim.h"

struct session_request {
	const char *tools;
	const char *environment; /* AMD's buffer; may be null */
	const int *files;        /* for the ATTACH_PASSED_FILE items of `tools` */
	size_t file_count;
	int attacher; /* its PID, or 0 if that is not known */
};

/* Returns the session's number; or 0, with the process as it was and the reason in `reply`. */
uint64_t session_begin(const struct session_request *request, struct attach_reply *reply);

/* Returns once the tools have finished. Does nothing if that session is over already. */
void session_end(uint64_t number);

/* rocprofiler_register_attach and rocprofiler_register_detach. */
status_t session_begin_for_caller(const char *environment, const char *list);
status_t session_end_for_caller(void);

/* A forked child is not attached: nobody would ever detach it. Hold the guard. */
void session_after_fork(void);

/* Always returns false. */
bool reply_refuse(struct attach_reply *reply, enum attach_verdict verdict, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
