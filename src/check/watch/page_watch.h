/*
 * Watches what one host-device kernel does to chosen bytes. Under the layers' lock.
 *
 * Following one access costs microseconds. So each watch follows a limited number, and all draw on
 * one allowance that grows with time. Past that it sees only the first touch of some pages.
 */
#ifndef OFFTRACE_CHECK_WATCH_H
#define OFFTRACE_CHECK_WATCH_H

#include "src/check/watch/watch_order.h"

/* Before each kernel of the host device. Its faults in the guards and the seals are answered too.
 */
void watches_prepare(void);

/* False if it has to go unwatched, which it says. `block` holds the bytes, or is NULL. */
bool watch_start(struct watch_order order, const struct block *block);

/* Ends the launch's watches, and gives the verdict of each WATCH_STALE. */
typedef void stale_verdict(void *launch, struct mirror *mirror, enum stale_use use,
			   struct range offsets);
void watches_end(void *launch, stale_verdict *verdict);

/* Emits where the accesses were that the watches have caught. Without the lock, after a kernel. */
void watches_emit_statements(int32_t device);

/* The mirror or the block is about to go. */
void watches_cancel(const void *subject);

void watches_at_fork(enum fork_stage stage);

#endif
