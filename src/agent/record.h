/*
 * Writes records for the calling thread, stamped with the time. These take no lock, keep errno,
 * are safe in a signal handler, and do nothing outside a session or once the disk is full.
 * A record that has been written survives any death of the process.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "agent/format.h"

/* A record that is being filled in place. Keep it on the stack. */
struct record_draft {
	struct lane *lane;
};

/*
 * Returns room for `size` bytes (RECORD_PAYLOAD_LIMIT at most), aligned to 8, or NULL. Unless it is
 * NULL, record_commit() or record_discard() must follow without delay; the former may keep less.
 */
void *record_begin(struct record_draft *draft, size_t size);
void record_commit(struct record_draft *draft, uint32_t type, size_t size);
void record_discard(struct record_draft *draft);

void record_write(uint32_t type, const void *payload, size_t size);

/* The payload is `*number`, then `text` and its NUL; either may be NULL. */
void record_text(uint32_t type, const uint64_t *number, const char *text);
