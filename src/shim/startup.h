/* What the shim does when it is loaded, and again in a forked child. */
#pragma once

#include "base/anchor.h"

extern struct anchor anchor;
