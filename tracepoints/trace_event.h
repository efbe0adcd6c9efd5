/* JSON values, for a runtime that links no JSON library. */
#ifndef OFFTRACE_TRACE_EVENT_H
#define OFFTRACE_TRACE_EVENT_H

#include "tracepoints/event_text.h"

/* A longer string is cut, so that the caller can give its text room for a whole object. */
#define JSON_LONGEST_STRING 1024

/* Quoted. A byte that is not UTF-8 becomes U+FFFD. */
void json_add_string(struct text *text, const char *string);

/* The event's fields as an object. */
void json_add_fields(struct text *text, const struct event *event, const struct event_names *names);

#endif
