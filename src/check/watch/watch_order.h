/* What a kernel on the host device is watched for. */
#ifndef OFFTRACE_CHECK_WATCH_ORDER_H
#define OFFTRACE_CHECK_WATCH_ORDER_H

#include "src/check/memory/mirror.h"

enum watch_kind {
	WATCH_STALE,	 /* For a read of a mirror's stale bytes. */
	WATCH_UNWRITTEN, /* For a read of a block's poison. */
	WATCH_BOUNDS,	 /* For a read of a block's red zones. */
};

struct watch_order {
	enum watch_kind kind;
	void *subject;	    /* The mirror or the block. */
	struct range bytes; /* Device addresses. */
	int steps;	    /* How many accesses it may follow. */
	const void *launch; /* Tells its watches from those of other threads. */
	struct launch_site launch_site;
};

#endif
