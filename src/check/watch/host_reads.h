/*
 * Catches the host as it reads what a kernel has changed. There are only four watchpoints, so they
 * move among the changed bytes. A byte is watched from the end of its kernel on or not at all,
 * since the host may overwrite it with the value that it had.
 */
#ifndef OFFTRACE_CHECK_HOST_READS_H
#define OFFTRACE_CHECK_HOST_READS_H

#include "src/check/memory/changes.h"

/* Above 0 while this thread is inside a construct, whose accesses are not the host code's. */
extern THREAD_LOCAL unsigned constructs_depth;

/* As the module is loaded. It calls the loader. */
void host_reads_prepare(void);

/* Under the layers' lock, after the kernel at `site` has made these changes. */
void host_reads_watch(struct mirror *mirror, const struct fresh_changes *fresh, uint32_t site);

/* Frees the watchpoints for another use. What they were watching goes unwatched. */
void host_reads_give_way(void);

/* These addresses are about to be copied, overwritten or given up. */
void host_reads_cancel(struct range addresses);

/* The same for a copy to a device. It reads them too, but may reset the device that changed them.
 */
void host_reads_on_send(struct range addresses, int32_t device, uint32_t site);

/* The rest is without the layers' lock. This one is a listener of the preloaded library. */
void host_reads_on_transfer(uintptr_t begin, size_t size, bool fills, const void *caller);

/* Emits the reads that could not be emitted as they were caught. */
void host_reads_flush(void);

void host_reads_at_fork(enum fork_stage stage);

#endif
