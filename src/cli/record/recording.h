/* One host's recording into a trace folder: its daemon, its session and its facts. */
#ifndef OFFTRACE_CLI_RECORD_RECORDING_H
#define OFFTRACE_CLI_RECORD_RECORDING_H

#include "src/cli/record/facts.h"
#include "src/cli/record/ring_set.h"
#include "src/cli/record/session.h"
#include "src/cli/record/workspace.h"

struct recording {
	const char *folder; /* The trace folder. */
	const struct settings *settings;
	char *name;
	char *output; /* Its own subfolder. */
	json_t *facts;
	struct workspace workspace;
	struct daemon daemon;
	struct session session;
	struct ring_set *rings;
	gboolean active;   /* Its session was started, and has not been ended. */
	gboolean borrowed; /* The daemon was there before, and stays. */
	gboolean deserted; /* No process is left to write events. */
	gboolean healthy;  /* The daemon can be expected to answer. */
};

/*
 * On a machine that is short of resources this succeeds, but with a loss and not active: the
 * program runs all the same. Whatever it returns, call recording_finish, once.
 */
gboolean recording_start(struct recording *recording, const char *folder,
			 const struct settings *settings, GError **error);

void recording_add_loss(struct recording *recording, const char *cause, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* A call on the session. A daemon that does not answer is a loss, and is not asked again. */
gboolean recording_call(struct recording *recording, daemon_call_fn *call, GError **error);

/* Has the recorded processes dump their state, if they can. */
void recording_dump_state(struct recording *recording);

/* Writes the facts, with the lines of the code addresses that the output holds by now. */
void recording_publish(struct recording *recording, const char *state);

/* Completes the trace, ends the daemon, and frees all but the name and the facts. */
void recording_finish(struct recording *recording);

/* Takes a finished recording out of the folder. */
void recording_discard(const struct recording *recording);

#endif
