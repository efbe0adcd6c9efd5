/* What is known of one call of the real runtime while it lasts. observed_call.h has its course. */
#ifndef OFFTRACE_RUNTIME_SHADOW_CALL_STATE_H
#define OFFTRACE_RUNTIME_SHADOW_CALL_STATE_H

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
	struct spans host_pointers; /* Attached ones as they were before a copy back. */

	struct ledger ledger;
	struct spans suspected; /* Deviations. */
	uint64_t turn;		/* 0 between stages. */

	struct event_error failure; /* The first of the shadow's, if it has a message. */
};

static inline struct observed_call *call_of(struct construct *construct)
{
	return (struct observed_call *)(void *)construct;
}

extern THREAD_LOCAL struct observed_call *current_call __attribute__((visibility("hidden")));

#endif
