/* Wraps the exported functions of runtimes that were built without the shim. */
#pragma once

void runtime_exports_wrap(void);
