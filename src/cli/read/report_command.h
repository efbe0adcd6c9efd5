/* The report that `offtrace run` and `offtrace attach` print when the recording has ended. */
#ifndef OFFTRACE_CLI_READ_REPORT_COMMAND_H
#define OFFTRACE_CLI_READ_REPORT_COMMAND_H

#include <stdio.h>

#include "src/cli/read/reading.h"

/*
 * Prints the text report on `output`, or with NULL only judges the trace. `suppress` is a file or
 * NULL. It reads in a child process, which it waits for by pid.
 */
enum verdict report_print(const char *folder, const char *suppress, FILE *output);

/* Returns 0, or EXIT_TROUBLE after saying what is wrong with the file. */
int report_check_suppressions(const char *suppress);

#endif
