/* One launcher's part in a trace folder: its claim on it, its side file, and its link to the
 * keeper. */
#ifndef OFFTRACE_CLI_LAUNCH_LAUNCH_H
#define OFFTRACE_CLI_LAUNCH_LAUNCH_H

#include "src/cli/launch/job.h"
#include "src/lttng/settings.h"
#include "src/trace/side_file.h"

struct launch {
	char *given_folder; /* As the user knows it. */
	char *folder;	    /* Absolute. */
	gboolean made_folder;
	struct job job;
	char *name;
	json_t *side_file;
	pid_t keeper;
	unsigned int revivals; /* How often in a row it was found stopped. */
	int link;
	json_t *joined; /* The keeper's answer: see keeper.h. */
	json_t *left;
};

/*
 * Claims `output`, or with NULL a new folder that is named after `command`, and has a recording
 * run there. Fails without leaving a file. It takes over the job's name. In any case, call
 * launch_clear.
 */
gboolean launch_begin(struct launch *launch, const char *output, struct job job,
		      char *const *command, const struct settings *settings, GError **error);

/* A keeper that was stopped alone would let the trace grow and the program wait. */
void launch_revive_keeper(struct launch *launch);

/* Writes the side file, with the process that is recorded from now on. */
void launch_set_process(struct launch *launch, pid_t pid);

/* Returns when the recorded processes have dumped their state, or should have. */
void launch_dump_state(struct launch *launch);

/* Notes the end and leaves. Returns TRUE, to one launcher at most, if the trace is whole. */
gboolean launch_end(struct launch *launch);

/* Says how to follow this host's recording at the relay. */
void launch_print_live_url(const struct launch *launch, const char *relay);

gboolean launch_has_losses(const struct launch *launch);

/* Prints what the recording has lost, for a user who gets no report. */
void launch_print_losses(const struct launch *launch);

void launch_clear(struct launch *launch);

#endif
