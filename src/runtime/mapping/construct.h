/* A directive or an API call in progress, in the one form that every compiler's calls become. */
#ifndef OFFTRACE_RUNTIME_MAPPING_CONSTRUCT_H
#define OFFTRACE_RUNTIME_MAPPING_CONSTRUCT_H

#include "src/runtime/base/emit.h"
#include "src/runtime/device/devices.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "src/runtime/mapping/mapping.h"

#define DEFAULT_DEVICE (-1)

/* An item that a mapper's components stand in for. It only gives its kernel parameter a value. */
#define MAP_EXPANDED 0x100000

/* One part of a clause. */
struct item {
	uintptr_t base; /* For a literal, its value. */
	uintptr_t begin;
	uint64_t size;	   /* With MAP_STRIDED, `begin` owns this many struct stride. */
	const char *name;  /* For site_of_variable. */
	uint32_t type;	   /* enum map_type_bit */
	uint32_t argument; /* Its position in the compiler's list. */

	/* What the construct has made of it. */
	struct mapping *mapping; /* Stale unless the mapping still has this id. */
	uint64_t mapping_id;
	uintptr_t device_begin; /* 0 while it has no place on the device. */
	uint32_t count;
	uint32_t hold;
	uint8_t change; /* enum count_change */
	bool is_pinned;
	bool is_claimed; /* It made the mapping, which is not published yet. */
	bool is_last;	 /* It frees the mapping, once the copies have ended. */
	bool is_reported;
};

struct stride {
	uint64_t offset; /* In bytes. */
	uint64_t count;
	uint64_t step; /* In bytes. */
};

struct construct {
	/* The caller sets these, and zeroes the rest. */
	enum construct_kind kind;
	bool nowait;
	struct origin origin;
	const struct entry *kernel;
	uint32_t teams; /* As the program asked: 1 without a teams construct, 0 for any. */

	struct item *items;
	size_t item_count;
	const struct item *item; /* The one that the events are about just now, or NULL. */

	struct thread *thread;
	struct construct *outer;
	uint64_t token;
	int32_t device_number;
	int32_t target_number; /* Of a copy between devices. */
	enum outcome outcome;
	struct device *device; /* NULL if it runs on the host. */
	const struct site *site;
	struct offtrace_queue *queue;
	bool is_queue_busy;
	bool is_in_pieces;	 /* All that is queued is one copy. */
	bool is_synchronised;	 /* It has waited for the whole device. */
	struct staging *staging; /* What has to be finished after the queue's next wait. */
};

static inline const struct site *construct_site(struct construct *construct)
{
	if (!construct->site)
		construct->site = site_of_launch(
			construct->origin, construct->kernel ? construct->kernel->name : NULL);
	return construct->site;
}

static inline bool construct_is_directive(const struct construct *construct)
{
	return construct->kind <= CONSTRUCT_interop;
}

/* The device address that corresponds to the item's base. */
static inline uintptr_t item_device_base(const struct item *item)
{
	return item->device_begin - (item->begin - item->base);
}

/* The fields that all events of an item share. */
#define ITEM_VALUES(item) \
	.mapping = (item)->mapping_id, .variable = site_of_variable((item)->name)->id, \
	.host = (item)->begin, .size = (item)->size, .type = (item)->type

/* Waits for its copies and kernel. Returns whether all went well on a device. */
bool construct_end(struct construct *construct);

/* The queue for its next operation: NULL on a synchronous device. */
struct offtrace_queue *construct_queue(struct construct *construct);

/* Waits for what it has queued. */
void construct_wait(struct construct *construct);

/*
 * Fatal for a directive; a routine reports it and goes on to return its error value. `action`
 * completes "cannot ...". A driver that has shut down is fatal for a routine too, as a destructor
 * has nobody to return an error to; so a caller that only releases something leaves that out.
 */
COLD void construct_fail(struct construct *construct, const char *action,
			 const struct offtrace_error *error);

/* Adds "grid[0:n] (800 bytes at 0x7f00)". */
void item_describe(struct text *text, const struct item *item);

#endif
