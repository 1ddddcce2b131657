/*
 * The one lock on a library's own state and its walks over the loaded objects. It is recursive,
 * and a fork waits for it. Never hold it across a call into a tool, or across dlopen or dlsym.
 */
#pragma once

#include <pthread.h>
#include <time.h>

void guard_lock(void);
void guard_unlock(void);

/* pthread_cond_timedwait on the guard, which the caller holds. */
int guard_wait(pthread_cond_t *condition, const struct timespec *deadline);

/* Sets the one function that runs in a forked child, with the guard held. */
void guard_set_child_handler(void (*handler)(void));
