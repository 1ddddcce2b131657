/* Tools attached to one process. If we die, it detaches them by itself. */
#pragma once

#include "attach/request.h"

struct attachment;

/* Returns once the target has confirmed that the tools run. On failure it is as it was. */
struct attachment *attachment_open(int pid, const struct attach_order *order, GError **error);

/* It becomes readable when the target has finished the tools on its way out, ends, or runs another
 * program. */
int attachment_fd(const struct attachment *attachment);

/* Asks for the detach without waiting, so that many targets can work at once. */
void attachment_begin_close(struct attachment *attachment);

/* Returns once the tools have finished their output, or at once if the target had ended. Always
 * frees. */
bool attachment_close(struct attachment *attachment, GError **error);
