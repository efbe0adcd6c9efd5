/* One allocation on a device: a section between red zones. Under the layers' lock. */
#ifndef OFFTRACE_CHECK_BLOCK_H
#define OFFTRACE_CHECK_BLOCK_H

#include "src/check/base/taint.h"
#include "src/check/memory/guard.h"
#include "src/check/memory/layer.h"

#define RED_BYTE 0xfb

enum side {
	SIDE_BEFORE,
	SIDE_AFTER,
};

/* How the events name a block. */
struct identity {
	uint64_t mapping;
	uint32_t variable, site;
};

/* See watch/seals.h. */
struct seal {
	bool is_listed, is_closed;
	bool is_broken; /* It was touched, and is not to be closed again. */
	LIST_ENTRY(block) link;
};

struct block {
	struct layer *layer;
	enum offtrace_memory_kind kind;
	struct range whole;   /* With the red zones. */
	struct range section; /* What the program may touch. */
	struct guard *guard;  /* Or NULL: then `whole` came from the device's own allocator. */
	struct identity identity;
	struct launch_site last_launch; /* The last that named it. */
	uint64_t reached_at;		/* The layer's activity, when a launch last did. */
	bool is_lasting;		/* It outlives the construct that made it. */
	bool is_exposed;		/* Host code has been given its address. */
	bool has_red_zones;
	struct fence fences[2];	       /* By side, under --check-data=exact. */
	atomic_bool overrun_caught[2]; /* By side: it has been emitted, and is not yet measured. */

	bool is_unwritten; /* It may still hold poison, and is in the layer's list. */
	bool was_sent_poison;
	atomic_bool has_narrow_writes; /* A written byte can look like poison. */
	unsigned tag;
	TAILQ_ENTRY(block) unwritten_link;

	struct seal seal;
	bool is_freed; /* It is among the freed_blocks. */
	uint32_t freed_at;
	TAILQ_ENTRY(block) freed_link;
};

#define BLOCK_VALUES(subject) \
	.mapping = (subject)->identity.mapping, .variable = (subject)->identity.variable, \
	.allocated_at = (subject)->identity.site, .block = (subject)->section.begin, \
	.block_size = range_size((subject)->section)

/* These two take the lock themselves. block_free consumes a block from block_remove. */
struct block *block_allocate(struct layer *layer, enum offtrace_memory_kind kind, size_t size,
			     struct offtrace_error *error);
bool block_free(struct block *block, struct offtrace_error *error);

/* Once its purpose is known: fills the red zones, and poisons it unless a copy will fill it. */
void block_prepare(struct block *block, struct identity identity, struct range section,
		   bool is_filled);
void block_remove(struct block *block);

/* The block that holds the address, in its section or in a red zone; or NULL. */
struct block *block_at(const struct layer *layer, uintptr_t address);

/* The event for a use of this address in it, as another device's unless it is freed. */
struct event_bad_address block_describe(const struct block *block, uintptr_t address);

/* It is known to hold no poison any more. */
void block_set_written(struct block *block);

/* The latest block that was poisoned with this tag. */
struct identity block_of_tag(unsigned tag);

/* A hash of where in the program it comes from, for occasion_count. */
uint64_t block_origin(const struct block *block);

/* Says that something about it went unchecked. */
void block_admit(const struct block *block, enum blind_spot reason);

/* Emits an access outside the section, as it happens. Safe in a signal handler, without the lock.
 */
void block_catch_overrun(struct block *block, struct range access, bool written);

/* Emits what has been written outside the section since the last call, and repairs it. */
void block_check_bounds(struct block *block);

#endif
