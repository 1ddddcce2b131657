#pragma once

#include <stdbool.h>

#ifdef ROCREG_SANITIZED
static const bool is_sanitized = true;
#else
static const bool is_sanitized = false;
#endif
