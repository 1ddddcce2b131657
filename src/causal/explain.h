#pragma once

#include "causal/conductor.h"

/* Gives the conductor's run a note on each thing that made it empty, noisy or incomplete. */
void explain_run(const struct conductor *conductor);
