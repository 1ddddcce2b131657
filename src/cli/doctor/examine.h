/* The three ways to come by patients. Each adds them to a visit. */
#pragma once

#include "cli/doctor/visit.h"

/* A live process and its descendants, none of which is stopped. */
bool examine_pid(struct visit *visit, pid_t pid, GError **error);

/* Runs the command to its end, and looks at each of its processes just before it exits or execs. */
bool examine_command(struct visit *visit, char **command, GError **error);

/* Files that can be read, and the libraries that they link, in our own environment. */
struct patient *examine_files(GPtrArray *libraries);

/* One look at the process that `thread` belongs to. The result's `pid` is `thread`. */
struct patient *examine_process(pid_t thread, GError **error);

/* The part of that look which finds what has registered with AMD's shim. */
void examine_amd_registry(struct patient *patient);

/* The process that a thread belongs to. */
pid_t examine_find_process(pid_t thread);
