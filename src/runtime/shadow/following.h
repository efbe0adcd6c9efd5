/*
 * The shadow's items take the standard's steps, and follow the real runtime where that takes
 * others.
 */
#ifndef OFFTRACE_RUNTIME_SHADOW_FOLLOWING_H
#define OFFTRACE_RUNTIME_SHADOW_FOLLOWING_H

#include "src/runtime/shadow/call_state.h"

/* Whether its block is known. Until then its device address is the host's. */
static inline bool mapping_is_placed(const struct mapping *mapping)
{
	return mapping->device_begin != mapping->begin;
}

/* Enters the items up to this one, for which the real runtime has just allocated. */
void follow_allocation(struct observed_call *call, struct item *item, uintptr_t block, size_t size);

void follow_rest_of_entry(struct observed_call *call);

/* Before the real call: notes which mappings an exit data is about. */
void follow_bind_items(struct observed_call *call);
void follow_exit(struct observed_call *call);
void follow_update(struct observed_call *call);

/* The real runtime has associated or disassociated this range. False if no routine may touch it. */
bool follow_may_associate(struct observed_call *call, const void *host, size_t size);

/* These two are hooks. */
uintptr_t follow_place(struct construct *construct, const struct item *item);
bool follow_lets_go(struct construct *construct, const struct item *item, struct mapping *mapping);

#endif
