/* Holds the device addresses that the program passes against its blocks and its mappings. */
#ifndef OFFTRACE_RUNTIME_ABI_BAD_ADDRESSES_H
#define OFFTRACE_RUNTIME_ABI_BAD_ADDRESSES_H

#include "src/runtime/abi/block_records.h"
#include "src/runtime/mapping/construct.h"

/* A routine's use of `size` bytes, at `offset` from the program's pointer. */
struct address_range {
	enum address_use use;
	const struct device *device; /* NULL for the host. */
	uintptr_t pointer;
	size_t offset, size;
};

/* One side of an omp_target_memcpy_rect. */
struct rectangle {
	size_t element_size;
	int rank;
	const size_t *volume, *offsets, *dimensions;
};

/* Makes the range reach from the rectangle's first byte to its last. */
void address_range_span(struct address_range *range, const struct rectangle *rectangle);

/* Whether it is certainly wrong. Memory that the runtime does not know is taken to be right. */
bool address_range_is_bad(const struct address_range *range, struct event_bad_address *fault);

/* For an address that the routine cannot free. `block` holds it, or is NULL. */
struct event_bad_address bad_address_of_free(const struct construct *routine, uintptr_t address,
					     const struct block_record *block);

/* Whether a freed block's address has certainly not been given out again. */
bool address_is_still_free(const struct block_record *block, uintptr_t address);

/* Emits the fault, and makes the routine fail. */
COLD void bad_address_refuse(struct construct *routine, struct event_bad_address fault);

/* Emits each pointer that a region passes into a freed block, or into another device's. */
void bad_addresses_in_arguments(struct construct *region);

#endif
