/* The memory that holds the constants of the program and its libraries. */
#ifndef OFFTRACE_RUNTIME_BASE_READ_ONLY_H
#define OFFTRACE_RUNTIME_BASE_READ_ONLY_H

#include "src/runtime/base/base.h"

/* It takes a lock only for an address that was a constant's at the last read_only_forget. */
bool memory_is_read_only(uintptr_t address);

/* Says that libraries have been loaded. */
void read_only_forget(void);

#endif
