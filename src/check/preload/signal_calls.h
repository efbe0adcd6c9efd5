/*
 * The checks catch accesses by signals. So they must keep their handlers when the
 * program sets its own, and no thread may block those signals. The program sees what it has set.
 */
#ifndef OFFTRACE_CHECK_SIGNAL_CALLS_H
#define OFFTRACE_CHECK_SIGNAL_CALLS_H

#include <signal.h>

int plain_sigaction(int number, const struct sigaction *action, struct sigaction *previous);

#endif
