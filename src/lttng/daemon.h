/* The LTTng session daemon of a recording, with the consumer daemon that it starts. */
#ifndef OFFTRACE_LTTNG_DAEMON_H
#define OFFTRACE_LTTNG_DAEMON_H

#include "src/lttng/processes.h"

struct daemon {
	const char *home; /* Its LTTNG_HOME. */
	const char *log;  /* The file for its messages. */
	pid_t group;	  /* Its process group; 0 if it is not ours, or has been ended. */
	GArray *members;  /* The pid_t of each of its processes. */
};

/* The path of lttng-sessiond, which the caller frees. */
char *daemon_find_program(GError **error);

/* `empty` is a folder that holds nothing. SIGUSR1 and SIGCHLD must be blocked. */
gboolean daemon_start(struct daemon *daemon, const char *empty, GError **error);

/* Notes the processes that it has by now, for daemon_state. */
void daemon_count_members(struct daemon *daemon);

/* The state of the worst of them. */
enum process_state daemon_state(const struct daemon *daemon);

/* Returns once they are all dead. The caller must be a subreaper. */
void daemon_kill(struct daemon *daemon);

/* Tells this user's waiting programs whether to look for a daemon now. */
void daemon_announce(gboolean present);

/*
 * Runs `call`, which may use liblttng-ctl, in a child that talks to this daemon. The library
 * would wait for a frozen daemon for ever; the child is ended with the error DAEMON_NO_ANSWER.
 */
typedef gboolean daemon_call_fn(const void *data, GError **error);
gboolean daemon_call(const struct daemon *daemon, daemon_call_fn *call, const void *data,
		     GError **error);
#define DAEMON_NO_ANSWER 1

#endif
