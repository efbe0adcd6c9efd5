/* A library's arrival and departure. */
#ifndef OFFTRACE_LIBRARY_H
#define OFFTRACE_LIBRARY_H

#include "src/runtime/registry.h"

/* Takes over a library that the ABI layer has described. */
void library_register(struct library *library);

/* Exit and dlclose look the same here, and destructors may still offload: it is only marked. */
void library_unregister(const void *descriptor);

/*
 * With the registry's lock held: drops each unregistered library that has left memory, or whose
 * place `newcomer` has taken. `newcomer` may be NULL.
 */
void libraries_sweep(const struct library *newcomer);

/* With the registry's lock held: whether a sweep could find one later. */
bool libraries_any_closing(void);

#endif
