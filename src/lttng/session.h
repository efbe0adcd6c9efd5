/* The LTTng session of a recording: every call of liblttng-ctl. */
#ifndef OFFTRACE_LTTNG_SESSION_H
#define OFFTRACE_LTTNG_SESSION_H

#include "src/lttng/buffers.h"
#include "src/lttng/daemon.h"

struct session {
	const char *name;
	const struct settings *settings;
	struct buffers buffers;
	gboolean blocks;    /* A thread that finds its buffer full waits. */
	const char *rings;  /* The folder in which the ring buffers are files. */
	const char *output; /* The folder for the trace, or for a flight recorder's snapshots. */
};

/* These are for daemon_call, and take a struct session. */
daemon_call_fn session_daemon_answers;
daemon_call_fn session_start;
daemon_call_fn session_stop;
daemon_call_fn session_destroy;

/* Waits until a stopped session's events have all left the buffers. */
daemon_call_fn session_drain;

/* Returns once every recorded process has dumped its state. */
daemon_call_fn session_dump_state;

daemon_call_fn session_snapshot;

/* Fails if a process with the runtime stays connected to the daemon. */
daemon_call_fn session_await_departures;

/* Fails if the process of `attach` does not connect to the daemon within a second. */
daemon_call_fn session_await_arrival;

#endif
