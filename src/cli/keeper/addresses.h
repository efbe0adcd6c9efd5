/* The code addresses that a recording's events hold instead of lines, and its mappings' labels. */
#ifndef OFFTRACE_CLI_KEEPER_ADDRESSES_H
#define OFFTRACE_CLI_KEEPER_ADDRESSES_H

#include "src/trace/side_file.h"

/*
 * Sets the side file's `addresses`, with each `object`, `offset` and `build` below `folder` once,
 * and its `labels`. Only the lifecycle channel is read, through links that are made in `scratch`.
 */
void addresses_collect(json_t *side_file, const char *folder, const char *scratch);

#endif
