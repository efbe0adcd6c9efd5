/* The observers read from the calling thread's construct what no event carries. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_CURRENT_H
#define OFFTRACE_RUNTIME_OBSERVERS_CURRENT_H

#include "src/runtime/mapping/construct.h"
#include "src/runtime/mapping/mapping_table.h"

/* NULL outside a construct. Every event of a map item, a copy or a launch is inside one. */
static inline struct construct *current(void)
{
	return thread_self()->construct;
}

static inline int32_t current_device(void)
{
	return current()->device_number;
}

/* Whether it is a directive with map clauses, as opposed to interop or a routine. */
static inline bool current_has_clauses(void)
{
	return current() && current()->kind <= CONSTRUCT_update;
}

/* The mapping that an event about this range names. All 0 if another thread has just deleted it. */
static inline struct event_mapping_state current_mapping(uint64_t id, uintptr_t host, size_t size)
{
	const struct item *item = current()->item;
	struct event_mapping_state state = {0};
	struct mapping *mapping = item && item->mapping_id == id ? item->mapping : NULL;

	if (mapping)
		lock_acquire(&mapping->lock);
	else if (!id || !(mapping = table_find(thread_self(), current()->device, host, size)))
		return state;
	if (id && mapping->id == id)
		state = mapping_state(mapping, STATE_listener);
	lock_release(&mapping->lock);
	return state;
}

#endif
