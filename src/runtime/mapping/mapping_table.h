/* A device's mappings: disjoint host ranges, found by address. */
#ifndef OFFTRACE_RUNTIME_MAPPING_MAPPING_TABLE_H
#define OFFTRACE_RUNTIME_MAPPING_MAPPING_TABLE_H

#include "src/runtime/device/devices.h"
#include "src/runtime/mapping/mapping.h"

/*
 * The lowest mapping that overlaps the range, locked, or NULL. With size 0 it is the one that holds
 * the address, or else the next one if the address lies between that one's base and its begin.
 */
struct mapping *table_find(struct thread *thread, struct device *device, uintptr_t begin,
			   size_t size);

/* Gives the mapping its id and returns that, or 0 if its range overlaps another. */
uint64_t table_insert(struct mapping *mapping);

/* Takes the mapping unlocked, and leaves it locked with no id. */
void table_remove(struct mapping *mapping);

void tables_at_fork(enum fork_stage stage);

#endif
