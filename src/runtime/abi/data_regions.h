/*
 * A `target data` region without a device clause asks for the default device at both of its ends,
 * and the program may change that between them. The two calls pass the same arrays.
 */
#ifndef OFFTRACE_RUNTIME_ABI_DATA_REGIONS_H
#define OFFTRACE_RUNTIME_ABI_DATA_REGIONS_H

#include "src/runtime/abi/abi.h"

/* For a construct that asks for the default device: the number that this stands for. */
int64_t data_regions_device(const struct construct *construct, const struct map_list *list);

#endif
