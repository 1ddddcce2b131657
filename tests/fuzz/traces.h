/* What holds for every trace that we write. */
#pragma once

#include "fuzz/fuzz.h"

/* Merges the inputs. If that succeeds, the result is JSON, and merges into itself again. */
bool traces_merge_soundly(const char *const *inputs);
