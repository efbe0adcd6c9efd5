/* Records the stack of a thread that is about to die of a signal. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_CRASH_H
#define OFFTRACE_RUNTIME_OBSERVERS_CRASH_H

#include "src/runtime/base/lock.h"

/*
 * If OFFTRACE_CRASH_STACKS asks for it, handles each signal of a crash that still has its default
 * action. Only the first call does anything.
 */
void crash_watch(void);

void crash_at_fork(enum fork_stage stage);

#endif
