/* What this thread's events have said about the device calls that it is about to make. */
#ifndef OFFTRACE_CHECK_INTENT_H
#define OFFTRACE_CHECK_INTENT_H

#include "src/check/memory/layer.h"
#include "tracepoints/events.h"

/* A target construct's item: a mapping, or a pointer that found none. */
struct named_item {
	uint64_t mapping;
	uintptr_t pointer;
	struct range host; /* Of a mapping's item. */
	uint32_t variable, type;
	bool is_skipped_to;
};

struct named_items {
	struct named_item *list; /* Owned. */
	size_t count, capacity;
};

struct intent {
	enum construct_kind kind;
	int32_t device;
	struct launch_site launch_site;
	struct named_items items;
	bool has_transfer; /* The next copy is this one. */
	struct event_transfer transfer;
};

extern __thread struct intent intent;

#endif
