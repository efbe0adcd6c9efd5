/* The labels and phases that a program gives through <offtrace.h> or NVTX. */
#ifndef OFFTRACE_RUNTIME_ABI_ANNOTATIONS_H
#define OFFTRACE_RUNTIME_ABI_ANNOTATIONS_H

#include <stdint.h>

void annotations_set_label(const void *address, const char *name);

/* With NULL it ends the phase. `range` is as in the events. */
void annotations_set_phase(const char *name, uint64_t range);

#endif
