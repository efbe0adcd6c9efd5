/* Finds the source line of a return address, from its binary's DWARF and symbols. */
#ifndef OFFTRACE_CLI_RECORD_SOURCE_LINES_H
#define OFFTRACE_CLI_RECORD_SOURCE_LINES_H

#include "src/cli/record/facts.h"

/*
 * Each element of the list has `object` and `offset`, and gets what can be found of `file`,
 * `line`, `column` and `function`.
 */
void source_lines_resolve(json_t *addresses);

#endif
