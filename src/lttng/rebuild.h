/* Makes a sound packet of one that a ring holds, whatever its writers have left undone. */
#ifndef OFFTRACE_LTTNG_REBUILD_H
#define OFFTRACE_LTTNG_REBUILD_H

#include "src/lttng/ring.h"

struct rebuilding {
	const char *metadata; /* The trace's, as text. */
	const GArray *dead;   /* The guint32 ids of threads that died inside an event. */
	guint64 discarded;    /* The count in the stream's last packet so far. */
	gboolean has_lost;    /* Set once a finished event may have been left out. */
};

/* The whole packet, which the caller owns; or NULL if the ring does not tell whose it is. */
GByteArray *rebuild_packet(struct rebuilding *rebuilding, const struct ring *ring, guint64 number);

#endif
