/* The trace folder, which the ranks of one job share and nobody else may write to. */
#ifndef OFFTRACE_TRACE_FOLDER_H
#define OFFTRACE_TRACE_FOLDER_H

#include <glib.h>

#define RANKS_UNKNOWN (-1)

/* A launcher's place in a parallel job. */
struct job {
	int rank;
	int ranks;  /* 0 outside a job of several, or RANKS_UNKNOWN. */
	char *name; /* What this job's ranks agree on, on every host. NULL outside a job. */
};

/* The caller frees it. */
char *folder_absolute(const char *folder);

/* Makes a folder that is closed to other users, or accepts an empty one. */
gboolean folder_make_empty(const char *folder, GError **error);

/* Creates the side file `name`, unless the folder holds anything but this job's other ranks. */
gboolean folder_claim(const char *folder, const char *name, const struct job *job, GError **error);

/* Does that in a new folder that is named after the program. The caller frees its path. */
char *folder_claim_default(const char *program, const char *name, const struct job *job,
			   GError **error);

void folder_release(const char *folder, const char *name, gboolean remove_folder);

/* TRUE for the first rank that asks after every rank and recording has ended. */
gboolean folder_claim_report(const char *folder, const struct job *job);

/* TRUE for the first rank that asks, so that a notice is printed once for the job. */
gboolean folder_claim_notice(const char *folder);

/* Whether a signal has killed any rank's program. */
gboolean folder_has_crash(const char *folder);

#endif
