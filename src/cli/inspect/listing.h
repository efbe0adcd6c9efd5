/* What `offtrace inspect` prints, on stdout. */
#ifndef OFFTRACE_INSPECT_LISTING_H
#define OFFTRACE_INSPECT_LISTING_H

#include "src/cli/inspect/binary.h"

/* Its images, then each unit with its requirements, kernels and globals. */
void listing_print_binary(const struct binary *binary);

/* Prints requires-mismatch for binaries that would share a process. True if there is one. */
bool listing_print_mismatches(const GPtrArray *binaries);

#endif
