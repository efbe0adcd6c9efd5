/* One host range with storage on a device. */
#ifndef OFFTRACE_RUNTIME_MAPPING_MAPPING_H
#define OFFTRACE_RUNTIME_MAPPING_MAPPING_H

#include "src/runtime/base/array_labels.h"
#include "src/runtime/base/site.h"
#include "src/runtime/base/thread.h"
#include "src/runtime/mapping/attachments.h"
#include "tracepoints/events.h"

/*
 * A mapping's memory is only ever reused for another mapping. So a stale pointer can be locked,
 * and `id` then tells whether it is still the same one. The lock guards every field; those that
 * never change may be read without it by a thread that holds a count, a pin or the claim.
 */
struct mapping {
	struct lock lock;
	bool is_dying;	/* Its counts are 0, and the claimant is copying it back. */
	bool is_wanted; /* A thread sleeps until the claim or the pins go. */
	uint8_t kind;	/* enum mapping_kind */
	uint32_t pins;	/* Copies and kernels in flight that hold no count. */
	uint64_t id;	/* 0 while it is in no table. */
	uintptr_t begin;
	uintptr_t end;
	uintptr_t device_begin;
	/* The thread that is still filling it, or emptying it. Others wait. */
	struct thread *_Atomic claimant;
	uint32_t count;
	uint32_t hold;
	struct device *device;

	uintptr_t base;	  /* The address that the program indexes from. */
	uint64_t creator; /* The token of the construct that made it. */
	uint8_t padding;  /* Between the start of its block and device_begin. */
	bool is_filled;	  /* The item that made it copied all of it. */
	bool is_inherited;
	bool is_descriptor; /* Of a Fortran array. Events give it the kind of a pointer. */
	bool is_exposed;    /* A data construct has held it: host code may know its block. */
	bool is_freed;	    /* The shadow has seen the real runtime free it. */
	bool is_excused;    /* It has parted from the standard's course, and is compared no more. */
	atomic_bool has_attachments; /* For a look without the lock. */
	uint32_t entry;		     /* Of a global. */
	uint32_t variable;	     /* These three are ids of sites. */
	uint32_t site;
	uint32_t label;
	struct attachments *attachments; /* NULL while it has none. */
	union {
		struct item *last_item; /* While it is dying: the item that will free it. */
		struct mapping *next_free;
	};
} __attribute__((aligned(CACHE_LINE)));

static inline bool mapping_is_permanent(const struct mapping *mapping)
{
	return mapping->kind == MAPPING_global || mapping->kind == MAPPING_associated;
}

static inline enum mapping_kind mapping_shown_kind(const struct mapping *mapping)
{
	return mapping->is_descriptor ? MAPPING_pointer : mapping->kind;
}

static inline uintptr_t mapping_translate(const struct mapping *mapping, uintptr_t host)
{
	return mapping->device_begin + (host - mapping->begin);
}

static inline struct label_holder mapping_as_holder(const struct mapping *mapping)
{
	return (struct label_holder){mapping->base, mapping->begin, mapping->end,
				     site_by_id(mapping->variable), site_by_id(mapping->site)};
}

/* For a new one, once its range, variable and site are set. Returns the label. */
static inline uint32_t mapping_take_label(struct mapping *mapping)
{
	if (likely(!load_relaxed(&array_labels_exist)) || mapping->kind == MAPPING_pointer)
		return 0;

	const struct label_holder holder = mapping_as_holder(mapping);

	mapping->label = array_label_take(&holder);
	return mapping->label;
}

/* A blank mapping of this range, which is the caller's until it is in a table. */
struct mapping *mapping_new(struct thread *thread, struct device *device, uintptr_t begin,
			    size_t size);

/* For one that is in no table. */
void mapping_free(struct thread *thread, struct mapping *mapping);

/* Calls `visit` for each live mapping of every device, in no order, with that mapping locked. */
void mappings_visit(void (*visit)(const struct mapping *mapping, void *context), void *context);

/* Adds "grid[0:n] (8.0 kB at 0x7f00, mapped at solver.c:12)". */
struct text;
void mapping_describe(struct text *text, const struct mapping *mapping);

/* The event that describes a locked mapping. */
struct event_mapping_state mapping_state(const struct mapping *mapping, enum state_cause cause);

/* Emits each live mapping. If there are more than `limit`, and that is not 0, it folds them. */
void mappings_dump(enum state_cause cause, uint64_t limit);

void mappings_at_fork(enum fork_stage stage);

#endif
