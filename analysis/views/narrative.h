/* What `log` and `why` share: a line for each step, with its time and thread. */
#ifndef OFFTRACE_NARRATIVE_H
#define OFFTRACE_NARRATIVE_H

#include "analysis/model/analysis.h"
#include "analysis/output/terminal.h"

/* Prints the time, the rank if any, and the process and thread ids. */
void narrative_begin_line(const struct options *options, const struct step *step);

/* Prints the event's text, with names for its ids, and ends the line. */
void narrative_print_event(const struct options *options, const struct step *step);

#endif
