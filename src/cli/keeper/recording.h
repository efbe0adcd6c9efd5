/* One host's recording into a trace folder: its daemon, its session and its side file. */
#ifndef OFFTRACE_CLI_KEEPER_RECORDING_H
#define OFFTRACE_CLI_KEEPER_RECORDING_H

#include "src/lttng/salvage.h"
#include "src/lttng/session.h"
#include "src/trace/side_file.h"

struct recording {
	const char *folder; /* The trace folder. */
	const struct settings *settings;
	char *name;
	char *output; /* Its own subfolder. */
	json_t *side_file;
	struct budget budget;
	struct workspace workspace;
	struct daemon daemon;
	const struct session_calls *calls;
	struct session session;
	struct writers *writers;
	struct salvage *salvage;
	gboolean active;   /* Its session was started, and has not been ended. */
	gboolean borrowed; /* The daemon was there before, and stays. */
	gboolean healthy;  /* The daemon can be expected to answer. */
};

/* That of the recording which this keeper makes. The caller frees it. */
char *recording_name(pid_t keeper);

/*
 * On a machine that is short of resources this succeeds, but with a loss and not active: the
 * program runs all the same. Whatever it returns, call recording_finish, once.
 */
gboolean recording_start(struct recording *recording, const char *folder,
			 const struct settings *settings, GError **error);

/* Returns the entry of the side file's list, which keeps one for each cause. */
json_t *recording_add_loss(struct recording *recording, const char *cause, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Notes that later events are missing, and that the daemon is not to be asked again. */
void recording_give_up(struct recording *recording, const char *cause, const char *reason);

/* Whether the trace's file system takes no more, for want of room or of quota. */
gboolean recording_is_out_of_room(const struct recording *recording);

/* A call on the session. A daemon that does not answer is a loss, and is not asked again. */
gboolean recording_call(struct recording *recording, daemon_call_fn *call, GError **error);

/* Has the recorded processes dump their state, if they can. */
void recording_dump_state(struct recording *recording);

/* Corrects the output where LTTng has counted an event as discarded that was tried again. */
void recording_forget_retries(const struct recording *recording);

/* Writes the side file, with the lines of the code addresses that the output holds by now. */
void recording_publish(struct recording *recording, const char *state);

/* Frees the room that was set aside for the end. */
void recording_release_room(const struct recording *recording);
/* While the consumer runs, it may take for events what was meant for the metadata. */
void recording_release_some_room(const struct recording *recording);

/* Takes a recording that holds nothing out of the folder. */
void recording_discard(const char *folder, const char *name);

#endif
