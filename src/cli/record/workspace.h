/* The private folders and the resources that a recording needs while it lasts. */
#ifndef OFFTRACE_CLI_RECORD_WORKSPACE_H
#define OFFTRACE_CLI_RECORD_WORKSPACE_H

#include "src/cli/record/buffers.h"

struct workspace {
	char *home;  /* For the daemon's sockets and log. */
	char *rings; /* For the ring buffers: in memory, unless that has no room. */
	struct buffers buffers;
};

/*
 * Also fits this process's descriptor limit, which the daemons inherit, to the buffers. Fails if
 * the machine is too short of something to record.
 */
gboolean workspace_create(struct workspace *workspace, const struct settings *settings,
			  GError **error);

/* Removes the folders. */
void workspace_destroy(struct workspace *workspace);

#endif
