/* The private folders and the resources that a recording needs while it lasts. */
#ifndef OFFTRACE_LTTNG_WORKSPACE_H
#define OFFTRACE_LTTNG_WORKSPACE_H

#include "src/lttng/buffers.h"
#include "src/trace/scratch.h"

struct workspace {
	struct scratch home;  /* For the daemon's sockets and log, and the table of writers. */
	struct scratch rings; /* For the ring buffers: in memory, unless that has no room. */
	struct buffers buffers;
	guint64 home_room; /* The largest file that `home` could take. */
};

/*
 * Also fits this process's descriptor limit, which the daemons inherit, to the buffers. Fails if
 * the machine is too short of something to record.
 */
gboolean workspace_create(struct workspace *workspace, const struct settings *settings,
			  const struct budget *budget, GError **error);

/* Removes the folders. */
void workspace_destroy(struct workspace *workspace);

/* Removes those of this user's recordings whose keepers were killed. */
void workspace_sweep(void);

#endif
