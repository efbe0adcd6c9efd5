/* What the observers that write text have in common. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_OUTPUT_H
#define OFFTRACE_RUNTIME_OBSERVERS_OUTPUT_H

#include <limits.h>

#include "tracepoints/event_text.h"

/* The longest line that a pipe takes in one piece, so that threads and processes cannot mix. */
#define OUTPUT_LINE TEXT_ON_STACK(PIPE_BUF)

/* Writes the text and a newline to stderr. It takes no lock, keeps errno, and spoils the text. */
void output_line(struct text *line);

/* For text_add_event. It takes no lock. */
extern const struct event_names runtime_names;

#endif
