/* Who asked for the copies that the real runtime makes later, in tasks of its own. */
#ifndef OFFTRACE_RUNTIME_SHADOW_DEFERRED_COPIES_H
#define OFFTRACE_RUNTIME_SHADOW_DEFERRED_COPIES_H

#include "src/runtime/base/base.h"

void deferred_copies_note(uintptr_t destination, size_t size, const void *caller);

/* The latest to have asked for a copy to this address, or NULL. */
const void *deferred_copies_caller(uintptr_t destination);

#endif
