/*
 * A target is one file that defines the first two functions. It is linked with libfuzzer.c to be
 * fuzzed, or with mutator.c to be a test. It may write in the working folder.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/macro.h"

/* Calls seed_add() with inputs that must be accepted, the same ones on every run. */
void fuzz_seeds(void);

/* Feeds the parser, and checks what comes out. Returns whether it has accepted the input. */
bool fuzz_one(const char *bytes, size_t size);

/* From the driver. */
void seed_add(const void *bytes, size_t size);
void check_fail(const char *condition, const char *file, int line) __attribute__((noreturn));

#define seed_add_literal(literal) seed_add(literal, sizeof(literal) - 1)
#define check(condition) ((condition) ? (void)0 : check_fail(#condition, __FILE__, __LINE__))

/* For fuzz_seeds(): a bad input that mutations are unlikely to hit. */
void check_refused(const void *bytes, size_t size);

/* Checks that a failure, and only a failure, has left a message. Returns `succeeded`. */
bool check_outcome(bool succeeded, GError **error);

/* By the grammar in RFC 8259, which shares no code with our reader. Any byte may be in a string. */
bool is_json(const char *bytes, size_t size);

/* A copy of exactly that size, so that a sanitizer sees a step past its end. */
char *bytes_copy(const void *bytes, size_t size);

/* Reads a file and deletes it. */
GString *file_take(const char *path);

void file_write_at(const char *path, size_t offset, const void *bytes, size_t size);
