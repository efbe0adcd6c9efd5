/* What the runtime keeps for each thread. */
#ifndef OFFTRACE_RUNTIME_BASE_THREAD_H
#define OFFTRACE_RUNTIME_BASE_THREAD_H

#include "src/runtime/base/lock.h"

#define THREAD_HIT_COUNT 32

struct table_hit {
	uintptr_t address;
	struct mapping *mapping; /* Possibly stale. */
};

#define OPEN_REGION_COUNT 128

/* What may be the start of a `target data` region on the default device. */
struct open_region {
	const void *arrays;
	const char *source;
	int32_t device;
	uint32_t directions;
};

/* When its thread ends the record goes to a later one, so a pointer to it is always safe. */
struct thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t index; /* Among the records. */
	uint32_t serial;
	uint64_t token; /* Differs for each construct of the process. */
	struct construct *construct;
	bool is_dumping; /* Only LTTng gets a state dump. */
	bool is_starting;
	bool is_in_image;    /* It is loading an image or running its constructors. */
	uint64_t trip_count; /* Announced for its next launch. */

	struct stack_cache *stacks; /* NULL until it records a stack. */
	bool has_stale_stacks;	    /* Those are of an earlier thread that had this record. */
	struct mapping *free_mappings;
	uint32_t free_mapping_count;
	struct thread *waits_for; /* Under the mutex of waits for mappings. */
	struct thread *next_free;
	struct table_hit hits[THREAD_HIT_COUNT];
	struct open_region regions[OPEN_REGION_COUNT];
};

extern THREAD_LOCAL struct thread *current_thread __attribute__((visibility("hidden")));

struct thread *thread_arrive(void);

static inline struct thread *thread_self(void)
{
	return likely(current_thread) ? current_thread : thread_arrive();
}

void threads_at_fork(enum fork_stage stage);

#endif
