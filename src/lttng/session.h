/*
 * The LTTng session of a recording: every call of liblttng-ctl. It is a module, since that library
 * brings libxml2 and ICU, whose loading would double the start of every other command.
 */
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
struct session_calls {
	daemon_call_fn *daemon_answers, *start, *stop, *destroy, *snapshot;
	/* Waits until a stopped session's events have all left the buffers. */
	daemon_call_fn *drain;
	/* Returns once every recorded process has dumped its state. */
	daemon_call_fn *dump_state;
	/* Fails if a process with the runtime stays connected to the daemon. */
	daemon_call_fn *await_departures;
	/* Fails if the process of `attach` does not connect to the daemon within a second. */
	daemon_call_fn *await_arrival;
};

#define SESSION_MODULE "lttng-session.so"

__attribute__((visibility("default"))) extern const struct session_calls offtrace_session_calls;

#endif
