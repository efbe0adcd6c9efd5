/* One launcher's part in a trace folder: its claim on it, its facts, and its link to the keeper. */
#ifndef OFFTRACE_CLI_RECORD_LAUNCH_H
#define OFFTRACE_CLI_RECORD_LAUNCH_H

#include "src/cli/record/facts.h"
#include "src/cli/record/job.h"
#include "src/cli/record/settings.h"

struct launch {
	char *given_folder; /* As the user knows it. */
	char *folder;	    /* Absolute. */
	gboolean made_folder;
	struct job job;
	char *name;
	json_t *facts;
	int link;
	json_t *joined; /* The keeper's answer: see keeper.h. */
	json_t *left;
};

/*
 * Claims `output`, or with NULL a new folder that is named after `command`, and has a recording
 * run there. Fails without leaving a file. In any case, call launch_clear.
 */
gboolean launch_begin(struct launch *launch, const char *output, struct job job,
		      char *const *command, const struct settings *settings, GError **error);

/* A number of the keeper's answer, or 0. */
int launch_number(const struct launch *launch, const char *key);

/* Writes the facts, with the process that is recorded from now on. */
void launch_set_process(struct launch *launch, pid_t pid);

/* Returns when the recorded processes have dumped their state. */
void launch_dump_state(const struct launch *launch);

/* Writes the last facts and leaves. Returns TRUE, to one launcher at most, if the trace is whole.
 */
gboolean launch_end(struct launch *launch);

/* Says how to follow this host's recording at the relay. */
void launch_print_live_url(const struct launch *launch, const char *relay);

gboolean launch_has_losses(const struct launch *launch);

/* Prints what the recording has lost, for a user who gets no report. */
void launch_print_losses(const struct launch *launch);

void launch_clear(struct launch *launch);

#endif
