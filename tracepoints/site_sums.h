/*
 * What each site has done over the whole run, kept behind the table of writers. A trace that has
 * lost its middle or its start still gets exact totals from these, even if the process is killed.
 */
#ifndef OFFTRACE_SITE_SUMS_H
#define OFFTRACE_SITE_SUMS_H

#include "tracepoints/writer_table.h"

enum sum_kind {
	SUM_TO_DEVICE = DIRECTION_to_device,
	SUM_FROM_DEVICE = DIRECTION_from_device,
	SUM_BETWEEN_DEVICES = DIRECTION_between_devices,
	SUM_KERNELS,
	SUM_MAPPINGS,
	SUM_CONSTRUCTS, /* These two have no site. */
	SUM_ALLOCATOR,
};

/* A slot of a hash table. Only the thread that holds its writer's row changes it. */
struct site_sum {
	_Atomic uint32_t writer; /* The row's index plus 1; 0 while the slot is free. */
	uint32_t site, subject;	 /* The subject is a variable's site, or a kernel's entry. */
	uint8_t kind, size_class;
	int16_t device;
	uint64_t instance;
	uint64_t count, bytes, nanoseconds;
	uint64_t least, most; /* Nanoseconds for kernels; else bytes. */
} __attribute__((aligned(64)));

static inline struct site_sum *site_sums_of(struct writer_table *table, uint32_t writers)
{
	return (struct site_sum *)(void *)(table->rows + writers);
}

#endif
