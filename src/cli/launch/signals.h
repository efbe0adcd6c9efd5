/* The signals that a launcher takes one by one, instead of dying of them. */
#ifndef OFFTRACE_CLI_LAUNCH_SIGNALS_H
#define OFFTRACE_CLI_LAUNCH_SIGNALS_H

#include <glib.h>
#include <signal.h>

#define NO_DEADLINE G_MAXINT64

void signals_hold(void);

/* Puts back what signals_hold found, so that a child inherits just that. */
void signals_release(void);

/* Ends this process as the signal would, but without a core. */
void signals_die_of(int number);

/* The next one, or 0 at the deadline. Deadlines are in g_get_monotonic_time's terms. */
int signals_await(gint64 deadline, siginfo_t *info);

/* That many seconds from now, or for 0 NO_DEADLINE. */
gint64 deadline_after(double seconds);

#endif
