#pragma once

#include "base/span.h"

/* The known functions of a table, separated by spaces. HSA's nested tables count from 0. */
struct span slot_names(const char *runtime, size_t table);
