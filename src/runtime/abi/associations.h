/* Mappings whose device memory is the program's own. Each refuses the routine if it cannot. */
#ifndef OFFTRACE_RUNTIME_ABI_ASSOCIATIONS_H
#define OFFTRACE_RUNTIME_ABI_ASSOCIATIONS_H

#include "src/runtime/mapping/construct.h"

void association_make(struct construct *routine, const void *host, const void *device_address,
		      size_t size, size_t offset);
void association_end(struct construct *routine, const void *host);

#endif
