/* --from and --to, which the report and the timeline share. */
#ifndef OFFTRACE_CLI_READ_TIME_OPTIONS_H
#define OFFTRACE_CLI_READ_TIME_OPTIONS_H

#include "analysis/report/report.h"

extern char *typed_from, *typed_to;

/* clang-format off */
#define TIME_OPTION_ENTRIES \
	{"from", 0, 0, G_OPTION_ARG_STRING, &typed_from, \
	 "Begin this long after the first event: seconds, or with ms, us or ns", "TIME"}, \
	{"to", 0, 0, G_OPTION_ARG_STRING, &typed_to, "End this long after the first event", "TIME"}
/* clang-format on */

/* Returns 0, or EXIT_TROUBLE after saying what is wrong. */
int time_options_parse(struct options *options);

#endif
