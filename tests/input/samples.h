/* A small file of each kind that `rocreg report` reads. */
#pragma once

#include "trace/events.h"

/* Writes trace.json, stacks.folded, flame.html, runs.coz, runs.json and runs.html. */
void samples_write(void);

extern const char *const sample_files[6];
