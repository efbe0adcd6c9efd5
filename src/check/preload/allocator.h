/* Stands before the program's allocator, whichever that is, and passes each call on to it. */
#ifndef OFFTRACE_CHECK_ALLOCATOR_H
#define OFFTRACE_CHECK_ALLOCATOR_H

#include <stdbool.h>

/* False if the program has one linked in, unless that is a sanitizer's. */
bool allocator_is_seen(void);

#endif
