/* The shared libraries that a binary is linked to, found without running the loader. */
#ifndef OFFTRACE_INSPECT_NEEDED_H
#define OFFTRACE_INSPECT_NEEDED_H

#include "src/cli/inspect/binary.h"

/*
 * The paths of those that its own search path or LD_LIBRARY_PATH finds; the system's folders are
 * not searched. The caller owns the array of strings.
 */
GPtrArray *needed_libraries(const struct binary *binary);

#endif
