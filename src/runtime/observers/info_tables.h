/* The devices' mapping tables, in the layout of LLVM's runtime. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_INFO_TABLES_H
#define OFFTRACE_RUNTIME_OBSERVERS_INFO_TABLES_H

#include "src/runtime/base/site.h"
#include "tracepoints/events.h"
#include "tracepoints/text.h"

#define INFO_PREFIX "omptarget device %d info: "

/* Gives `print` each line, without its newline. `after` is the construct that has just ended. */
void tables_print(const struct site *after, void (*print)(struct text *line));

/* "solver.c:21:1" */
void tables_add_place(struct text *text, const struct site *site);

/* The expression that made the mapping, the global's name, or "unknown". */
void tables_add_name(struct text *text, const struct event_mapping_state *row);

/* The dynamic count: "INF" for a permanent mapping. */
void tables_add_count(struct text *text, const struct event_mapping_state *row);

#endif
