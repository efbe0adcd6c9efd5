/* Finds the source line of a return address, from its binary's DWARF and symbols. */
#ifndef OFFTRACE_CLI_KEEPER_SOURCE_LINES_H
#define OFFTRACE_CLI_KEEPER_SOURCE_LINES_H

#include "src/trace/side_file.h"

/*
 * Each element of the list has `object`, `offset` and `build`, and gets what can be found of
 * `file`, `line`, `column`, `function`, `frames` and `parameters`; or `rebuilt`, if the file is now
 * another build.
 */
void source_lines_resolve(json_t *addresses);

#endif
