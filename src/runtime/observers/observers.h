/* Live diagnostics and tools: observers of the events that need no recording. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_OBSERVERS_H
#define OFFTRACE_RUNTIME_OBSERVERS_OBSERVERS_H

#include "src/runtime/base/base.h"

/*
 * Adds the observers that the environment or an OMPT tool asks for, and no other. Called once,
 * after libomp is found and with no lock held but the loader's.
 */
void observers_start(void);

/*
 * At each registration, with no lock held but the loader's: libomp may have come since the start,
 * or may then have been in the middle of starting its tool.
 */
void observers_find_tool(void);

/* Replaces the bits of LIBOMPTARGET_INFO. */
void observers_set_info(uint32_t bits);

/* Prints every device's mappings on stdout, as LLVM's runtime does. */
void observers_print_tables(void);

#endif
