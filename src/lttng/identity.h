/*
 * LTTng gives root, and members of the group `tracing`, the system's daemon whatever they ask for.
 * So a private daemon and its clients must look like some other user, yet keep this one's files.
 */
#ifndef OFFTRACE_LTTNG_IDENTITY_H
#define OFFTRACE_LTTNG_IDENTITY_H

#include <glib.h>

/* Changes this process for good, if it has to. Call it in a child. */
gboolean identity_become_ordinary(GError **error);

#endif
