/* The blocks that the program has allocated for itself, and the latest that it has freed. */
#ifndef OFFTRACE_RUNTIME_ABI_BLOCK_RECORDS_H
#define OFFTRACE_RUNTIME_ABI_BLOCK_RECORDS_H

#include "src/runtime/device/devices.h"
#include "tracepoints/events.h"

/* The most freed memory that is held back. From this size on, malloc unmaps a block anyway. */
#define HELD_BYTES_LIMIT ((size_t)32 << 20)

struct block_record {
	uintptr_t begin;
	size_t size;
	struct device *device; /* NULL for the host. */
	enum memory_kind kind;
	uint32_t allocated_at, freed_at; /* Ids of sites. */
	bool is_from_extension;		 /* One of the llvm_ routines made it. */
	bool is_freed;
	bool is_held; /* Freed, but its allocator does not have it back, so nothing can reuse it. */
};

/* False until the first block. */
extern atomic_bool block_records_exist __attribute__((visibility("hidden")));

/* It replaces those that it overlaps. */
void block_records_add(const struct block_record *block);

/* Copies the record that holds the address as `device` sees it. It may be another device's. */
bool block_records_find(const struct device *device, uintptr_t address, struct block_record *found);

/* Takes `freed_at` and `is_held` from the copy. False if another thread has freed it first. */
bool block_records_free(const struct block_record *block);

/* Gives the oldest held block, which the caller must release: any, or one beyond the limits. */
bool block_records_take_held(struct block_record *taken);
bool block_records_take_excess(struct block_record *taken);

/* This block, or each one of the device, is no leak if it stays. */
void block_records_excuse(const struct block_record *block);
void block_records_excuse_device(const struct device *device);

/* Emits the blocks that are left, by site. */
void block_records_dump(void);

void block_records_at_fork(enum fork_stage stage);

#endif
