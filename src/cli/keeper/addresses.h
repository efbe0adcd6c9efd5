/* The code addresses that a recording's site events hold instead of lines. */
#ifndef OFFTRACE_CLI_KEEPER_ADDRESSES_H
#define OFFTRACE_CLI_KEEPER_ADDRESSES_H

#include "src/trace/side_file.h"

/*
 * A new list, with each `object`, `offset` and `build` below `folder` once. Only the lifecycle
 * channel is read, through links that are made in `scratch`.
 */
json_t *addresses_collect(const char *folder, const char *scratch);

#endif
