/* Keeps for good the libraries whose functions we have been given, so dlclose cannot pull them. */
#pragma once

/* Returns the library's name, valid for good; null if memory is short. Do not hold the guard. */
const char *pins_keep(const void *function);
