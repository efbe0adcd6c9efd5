/* `run --overwrite`: takes an earlier trace out of a folder, and never anything else. */
#ifndef OFFTRACE_TRACE_OVERWRITE_H
#define OFFTRACE_TRACE_OVERWRITE_H

#include "src/trace/folder.h"

/*
 * Does that and then folder_claim, as one step among the ranks of a job. `is_in_use` says whether a
 * recording into the folder is under way.
 */
gboolean folder_claim_anew(const char *folder, const char *name, const struct job *job,
			   gboolean (*is_in_use)(const char *folder), GError **error);

#endif
