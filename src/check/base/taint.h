/*
 * Memcheck, as --check-data=exact uses it. Bytes that the program must not use are made undefined
 * under a label. Memcheck follows them through copies and arithmetic, and names the label when
 * one decides a branch, forms an address or leaves the process. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_TAINT_H
#define OFFTRACE_CHECK_TAINT_H

#include "src/check/base/lines.h"

/* Bytes under this label are followed, but their use is no fault. */
#define LABEL_QUIET 0

/* The same label for the same description, whose event is emitted the first time. */
uint32_t taint_label(struct event_label description);

/* Each process says itself what its labels mean. */
void taint_forget_labels(void);

void taint_range(struct range addresses, uint32_t label);
void taint_clear_range(struct range addresses);

/* These take at most LINES_SIZE bytes, and do nothing if some are not the program's to touch. */
void taint_set(struct range addresses, const struct lines *bytes, uint32_t label);
void taint_clear(struct range addresses, const struct lines *bytes);
bool taint_get(struct range addresses, struct lines *undefined);

/*
 * Bytes that are closed until the fence is removed. Memcheck lets an access to them through, and
 * reports it under the label if it starts within the fence's extent.
 */
struct fence {
	struct range *closed; /* Owned. NULL where there is no fence. */
	size_t count;
	unsigned handle;
};

struct fence fence_place(struct range extent, const struct range *closed, size_t count,
			 uint32_t label);
void fence_remove(struct fence *fence);

/*
 * Counts as a use of the range's first undefined byte. It needs no lock. Memcheck reports each
 * place once, so those of different `variety` are made to look like different places.
 */
void taint_use(struct range addresses, uint64_t variety);

/* How many labels there are. It needs no lock. */
uint32_t taint_label_count(void);

#endif
