/* A copy, and the part of it that has to wait until the construct's queue has run. */
#ifndef OFFTRACE_RUNTIME_STAGED_COPY_H
#define OFFTRACE_RUNTIME_STAGED_COPY_H

#include "src/runtime/mapping/construct.h"

struct transfer {
	enum transfer_cause cause;
	/* Held, pinned or claimed until the copy ends; NULL for memory outside the table. */
	struct mapping *mapping;
	uintptr_t host;
	uintptr_t device;
	size_t size;
};

enum staging_action {
	STAGING_NONE,
	STAGING_DELIVER, /* Move the bytes to the host's range, around its attached pointers. */
	STAGING_CONFIRM, /* The pointer at the start of the range is now attached. */
};

/* Bytes that differ from the host's own, on their way to or from the device. */
struct staging {
	struct staging *next;
	enum staging_action action;
	struct transfer transfer;
	uint64_t mapping_id;
	unsigned char bytes[];
};

struct staging *staging_new(const struct transfer *transfer, enum staging_action action);

/* Takes the staging, and finishes it now or, while the queue is busy, after the next wait. */
void staging_finish_after_copy(struct construct *construct, struct staging *staging);
void staging_finish_all(struct construct *construct);

#endif
