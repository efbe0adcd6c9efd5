/* Whether the checks can take more memory without putting the program at risk. */
#ifndef OFFTRACE_CHECK_SPARE_MEMORY_H
#define OFFTRACE_CHECK_SPARE_MEMORY_H

#include "src/check/base/runtime_calls.h"

/* Under the layers' lock. */
bool spare_memory_take(size_t size);
void spare_memory_give_back(size_t size);

#endif
