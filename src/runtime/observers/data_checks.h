/* The runtime's side of --check-data, whose module is loaded only when it is asked for. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_DATA_CHECKS_H
#define OFFTRACE_RUNTIME_OBSERVERS_DATA_CHECKS_H

#include "src/runtime/base/lock.h"
#include "tracepoints/events.h"

/* Returns why it failed, or NULL. Calls the loader. Threads may call it together. */
const char *data_checks_load(void);

/* These two do nothing unless it is loaded. The first comes before any device is opened. */
void data_checks_start(void);
/* As in struct check_module. Without the module they do nothing. */
bool data_checks_find_freed(uintptr_t address, struct event_bad_address *fault);
void data_checks_expose(int32_t device, uintptr_t address);
/* Returns whether the checks will see the heap block of this address go, and end its labels. */
bool data_checks_follow_block(const void *address);

void data_checks_at_fork(enum fork_stage stage);

#endif
