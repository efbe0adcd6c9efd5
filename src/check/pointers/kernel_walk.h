/*
 * Tells which host addresses a host-device kernel can follow. It walks every path of the kernel's
 * code with the launch's real addresses, and leaves all numbers unknown. Nothing runs, so the
 * program is not changed. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_POINTERS_KERNEL_WALK_H
#define OFFTRACE_CHECK_POINTERS_KERNEL_WALK_H

#include "src/check/pointers/walk_order.h"

struct walk_result kernel_walk(const struct walk_order *order);

#endif
