/* Copies between the host and a construct's device. They have ended after construct_wait. */
#ifndef OFFTRACE_RUNTIME_MAPPING_TRANSFER_H
#define OFFTRACE_RUNTIME_MAPPING_TRANSFER_H

#include "src/runtime/mapping/staged_copy.h"

/* Pointers that are attached within the range keep their own value on each side, at all times. */
void transfer_to_device(struct construct *construct, const struct transfer *transfer);
void transfer_from_device(struct construct *construct, const struct transfer *transfer);

/* Sends the host's range with `value` in place of its first 8 bytes. The host's are not changed. */
void transfer_pointer(struct construct *construct, const struct transfer *transfer, uint64_t value);

static inline enum transfer_cause cause_of_item(const struct item *item, enum transfer_cause cause)
{
	return item->type & MAP_DESCRIPTOR ? CAUSE_pointer : cause;
}

/* The part of the item that lies in its mapping. */
static inline struct transfer transfer_of_item(const struct item *item, enum transfer_cause cause)
{
	struct mapping *mapping = item->mapping;
	const uintptr_t begin = item->begin > mapping->begin ? item->begin : mapping->begin;
	const uintptr_t end = item->begin + item->size;

	return (struct transfer){cause_of_item(item, cause), mapping, begin,
				 mapping_translate(mapping, begin),
				 (end < mapping->end ? end : mapping->end) - begin};
}

#endif
