/* The trace folder, which the ranks of one job share and nobody else may write to. */
#ifndef OFFTRACE_CLI_RECORD_FOLDER_H
#define OFFTRACE_CLI_RECORD_FOLDER_H

#include <glib.h>

#include "src/cli/record/job.h"

/* The caller frees these two. */
char *folder_default_name(const char *program, struct job job);
char *folder_absolute(const char *folder);

/* Makes a folder that is closed to other users, or accepts an empty one. */
gboolean folder_make_empty(const char *folder, GError **error);

/* Creates the facts file `name`, unless the folder holds anything but this job's other ranks. */
gboolean folder_claim(const char *folder, const char *name, struct job job, GError **error);
void folder_release(const char *folder, const char *name, gboolean remove_folder);

/* TRUE for the first rank that asks after every rank and recording has ended. */
gboolean folder_claim_report(const char *folder, struct job job);

/* TRUE for the first rank that asks, so that a notice is printed once for the job. */
gboolean folder_claim_notice(const char *folder);

/* Whether a signal has killed any rank's program. */
gboolean folder_has_crash(const char *folder);

/* Whether a program that was launched into this host's `recording` may still be running. */
gboolean folder_has_running_program(const char *folder, const char *recording);

/* If this host is just completing the folder's trace, its launchers being dead, waits for that. */
void folder_await_recording(const char *folder);

#endif
