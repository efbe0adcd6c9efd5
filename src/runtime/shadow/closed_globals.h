/* The globals of closed libraries that the real runtime still holds. */
#ifndef OFFTRACE_RUNTIME_SHADOW_CLOSED_GLOBALS_H
#define OFFTRACE_RUNTIME_SHADOW_CLOSED_GLOBALS_H

#include "src/runtime/base/base.h"

/* As the library unregisters. */
void closed_globals_note(const void *descriptor);

/* Before the real runtime hears of another library, which may lie where a closed one did. */
void closed_globals_ask(void);

bool closed_global_is_kept(int32_t device, uintptr_t host);

#endif
