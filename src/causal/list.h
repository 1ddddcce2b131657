#pragma once

#include "causal/scope.h"

/*
 * Prints the functions and lines of a program, of the libraries that it links and of the files
 * that the scope names: the eligible ones, then the others with the reason. Nothing is run.
 */
bool list_print(const struct scope *scope, const char *program, GError **error);
