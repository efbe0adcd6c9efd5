/* The pointers inside a mapping whose device copies hold device addresses. */
#ifndef OFFTRACE_RUNTIME_MAPPING_ATTACHMENTS_H
#define OFFTRACE_RUNTIME_MAPPING_ATTACHMENTS_H

#include "src/runtime/base/base.h"

struct attachment {
	uintptr_t pointer; /* Its host address. */
	uint64_t device_value;
	bool is_written; /* False while the write may still be in a queue. */
};

/* One block, freed with free(). Sorted by address. */
struct attachments {
	size_t count;
	size_t capacity;
	struct attachment list[];
};

/* The record for this pointer, new and zeroed if need be. It lasts until the next call. */
struct attachment *attachments_obtain(struct attachments **attachments, uintptr_t pointer);

/* Those that reach into the range, and their number. `attachments` may be NULL. */
const struct attachment *attachments_within(const struct attachments *attachments, uintptr_t begin,
					    size_t size, size_t *count);

#endif
