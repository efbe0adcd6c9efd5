/*
 * One call of the real runtime, with the shadow's construct beside it.
 *
 * Copies and launches are recorded as their callbacks come. The shadow enters each item once the
 * real runtime has allocated for it or gone past it, and leaves them all after the call has
 * returned. So it always knows what really became of an item before it has to decide, and can
 * follow that.
 */
#ifndef OFFTRACE_RUNTIME_SHADOW_OBSERVED_CALL_H
#define OFFTRACE_RUNTIME_SHADOW_OBSERVED_CALL_H

#include "src/runtime/abi/abi.h"
#include "src/runtime/shadow/ledger.h"

enum stage {
	STAGE_ENTER,
	STAGE_KERNEL,
	STAGE_EXIT,
	STAGE_UPDATE,
	STAGE_ROUTINE,
	STAGE_IDLE, /* The shadow has no part in it, or none left. */
};

/* Beside the call on the stack, and not initialised. */
struct call_room {
	struct item_store items;
	struct ledger_room ledger;
};

struct observed_call {
	/* The caller sets it as for construct_begin, and zeroes the rest. */
	struct construct construct;
	struct observed_call *outer;
	enum stage stage;
	struct map_list list;
	struct item_store *store;
	bool is_heard; /* The runtime's callbacks come. */
	bool has_launched;
	bool is_queue_busy;
	bool has_freed;
	/* It ends a region, since whose start the default device has changed. */
	bool has_other_device;

	size_t entered;	 /* How many items the shadow has. */
	size_t cursor;	 /* The item of the latest operation. */
	uintptr_t place; /* For the item that is being entered, or 0. */
	uint64_t operation_start;
	struct event_memory_free freeing;
	struct spans privates;	    /* The runtime's own blocks. */
	struct spans host_pointers; /* Attached ones before a copy back: `end` is the value. */

	struct ledger ledger;
	/* Deviations: `end` is the size, and `begin` a block that may yet be freed. */
	struct spans suspected;
	uint64_t turn; /* 0 between stages. */

	struct event_error failure; /* The first of the shadow's, if it has a message. */
};

static inline struct observed_call *call_of(struct construct *construct)
{
	return (struct observed_call *)(void *)construct;
}

extern THREAD_LOCAL struct observed_call *current_call __attribute__((visibility("hidden")));

/* Before the real call. `room` and `list` are NULL for a routine. */
void call_begin(struct observed_call *call, int64_t device, struct call_room *room,
		const struct map_list *list);

/* After it. */
void call_end(struct observed_call *call, enum outcome outcome);

/* From a region's first stage to its kernel, and from that to its last. */
void call_launch(struct observed_call *call);
void call_leave_kernel(struct observed_call *call);

/* An asynchronous device has finished what the call had queued. */
void call_note_wait(struct observed_call *call);

#endif
