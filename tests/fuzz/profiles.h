/* What holds for every sampled profile. */
#pragma once

#include "fuzz/fuzz.h"
#include "report/profile.h"

/* It can be summed up, and keeps its time when it is written in either format and read back. */
void profile_check(const struct profile *profile);
