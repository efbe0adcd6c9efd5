/*
 * Trace-event JSON, which Perfetto reads, for LIBOMPTARGET_PROFILE and `offtrace timeline`. It uses
 * no library, since the runtime links none. A byte that is not UTF-8 becomes U+FFFD.
 */
#ifndef OFFTRACE_TRACE_EVENT_H
#define OFFTRACE_TRACE_EVENT_H

#include <string.h>

#include "tracepoints/event_text.h"

/* Around the events, which commas separate. */
#define TRACE_EVENTS_HEAD "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["
#define TRACE_EVENTS_TAIL "\n]}\n"

/* A field's string is cut to this, so that the caller can give its text room for a whole object. */
#define TRACE_EVENT_FIELD_ROOM 1024

struct trace_event {
	char phase;
	uint32_t pid;
	uint32_t track;		 /* 0 for none. */
	uint64_t time, duration; /* Nanoseconds. */
	const char *category;	 /* A plain word, or NULL. */
	const char *name;	 /* Or NULL. */
	size_t name_room;	 /* To which the name is cut; 0 keeps it whole. */
};

/* Leaves the object open, for the caller's own members and its closing brace. */
void trace_event_begin(struct text *text, const struct trace_event *event);

/* The member "args", with the event's fields. */
void trace_event_add_fields(struct text *text, const struct event *event,
			    const struct event_names *names);

/* Whole and quoted, in no more than trace_event_string_room bytes. */
void trace_event_add_string(struct text *text, const char *string);

static inline size_t trace_event_string_room(const char *string)
{
	return (strlen(string) + 2) * sizeof("\\u0000");
}

#endif
