/*
 * A private temporary folder. Its owner holds a lock on it, so that one whose owner was killed can
 * be told from one in use, and removed by whoever comes next.
 */
#ifndef OFFTRACE_TRACE_SCRATCH_H
#define OFFTRACE_TRACE_SCRATCH_H

#include <glib.h>

struct scratch {
	char *path; /* NULL before scratch_create, and after scratch_remove. */
	int lock;
};

gboolean scratch_create(struct scratch *scratch, const char *parent, GError **error);
void scratch_remove(struct scratch *scratch);

/* Removes the folders in `parent` that this user's killed processes have left on this host. */
void scratch_sweep(const char *parent);

#endif
