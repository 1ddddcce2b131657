/* Hooks the dispatch tables that runtimes give to the shim. */
#pragma once

/* Returns 0 or a negative errno. */
int runtime_tables_hook(void);
void runtime_tables_unhook(void);
