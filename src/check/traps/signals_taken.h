/*
 * The checks' signal handlers. Each stays for good. What the program sets for that signal is only
 * noted, and gets the signals that are not the checks' own.
 */
#ifndef OFFTRACE_CHECK_SIGNALS_TAKEN_H
#define OFFTRACE_CHECK_SIGNALS_TAKEN_H

#include "src/check/base/runtime_calls.h"

/* Returns false for a signal that is the program's. */
typedef bool signal_handler(const siginfo_t *info, ucontext_t *context);

/* Under the layers' lock. It does nothing the second time. */
void signal_take(int number, signal_handler *handler);

/* The listener of the preloaded library. */
bool signal_set_action(int number, const struct sigaction *action, struct sigaction *previous);

/* Whether this thread would get it, whatever the program believes. */
bool signal_is_unblocked(int number);

#endif
