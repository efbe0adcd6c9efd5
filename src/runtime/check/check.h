/*
 * --check-data: a layer around each device's memory and work. It learns what the calls mean from
 * the runtime's own events, looks at the bytes, and emits the facts of tracepoints/events/check.h.
 */
#ifndef OFFTRACE_CHECK_H
#define OFFTRACE_CHECK_H

#include "src/runtime/device.h"
#include "src/runtime/lock.h"

/* Once, before any device is opened. */
void check_start(void);

/* Replaces the `ops` and `handle` of a device that has just been opened. */
void check_wrap_device(struct device *device);

/* The layer's locks are the innermost ones. Harmless without check_start. */
void check_at_fork(enum fork_stage stage);

#endif
