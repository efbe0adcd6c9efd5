/*
 * Watches what one host-device kernel does to chosen bytes. Under the layers' lock.
 *
 * Following one access costs microseconds. So each watch follows a limited number, and all draw on
 * one allowance that grows with time. Past that it sees only the first touch of some pages.
 */
#ifndef OFFTRACE_CHECK_WATCH_H
#define OFFTRACE_CHECK_WATCH_H

#include "src/check/memory/mirror.h"
#include "src/check/traps/trap.h"
#include "tracepoints/events.h"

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

/* False if there is no room for it, or this thread cannot be watched. */
bool watch_start(struct watch_order order);

/* Ends the launch's watches, and gives the verdict of each WATCH_STALE. */
typedef void stale_verdict(void *launch, struct mirror *mirror, enum stale_use use);
void watches_end(void *launch, stale_verdict *verdict);

/* The mirror or the block is about to go. */
void watches_cancel(const void *subject);

/* Only the forking thread lives on in a child. */
void watches_after_fork(void);

/* Answers for the watches and for the guards. */
trap_handler watch_handle_fault;

#endif
