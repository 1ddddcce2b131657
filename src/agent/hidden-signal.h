/*
 * A signal that the program cannot see. glibc reserves number 33 for making setuid() and its kin
 * apply to all threads, and so lets no program catch, block or wait for it (nptl(7)). Its own
 * handler ignores whatever did not come from tgkill(), and ours passes on just those.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define HIDDEN_SIGNAL 33

/* `handler` gets the signals of timers and descriptors, with all signals blocked. */
void hidden_signal_take(void (*handler)(const siginfo_t *info, const ucontext_t *context),
			bool for_good);

/* Call once nothing sends it any more. */
void hidden_signal_give_back(void);

/* Since 2.34, glibc installs its handler over ours when a process creates its first thread. */
void hidden_signal_reclaim(void);
