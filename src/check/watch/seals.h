/*
 * Closes the host device's blocks to those who could not use them on a GPU. A block whose address
 * the host has is closed while its device has no construct, and a freed one is closed to all.
 */
#ifndef OFFTRACE_CHECK_SEALS_H
#define OFFTRACE_CHECK_SEALS_H

#include "src/check/memory/block.h"
#include "src/check/traps/trap.h"

/* These two are under the layers' lock. A block is sealed as live, or as freed, until it is
 * removed. */
void seals_add(struct block *block);
void seals_remove(struct block *block);

/* In the handler of a fault. False if no seal has closed the address; else it is open again. */
bool seals_answer(uintptr_t address, const struct fault *fault);

/* The rest is without the layers' lock. This one follows check_observe. */
void seals_observe(const struct event *event);

/* The host has been told this device address. */
void seals_expose(int32_t device, uintptr_t address);

/* Before a system call, which would fail on a closed page. */
void seals_on_transfer(uintptr_t address, const void *caller);

void seals_at_fork(enum fork_stage stage);

/* Before the rest. It is called ahead of each seal, and must see that faults reach seals_answer. */
void seals_set_trap_starter(void (*start)(void));

#endif
