/*
 * The one-line text of an event, for LIBOMPTARGET_DEBUG and `offtrace log`.
 *
 * In an event's text, {field} is the field's value. A part in [brackets] is left out when its
 * first field is 0 or empty; {field:} prints nothing and serves only as that test.
 */
#ifndef OFFTRACE_EVENT_TEXT_H
#define OFFTRACE_EVENT_TEXT_H

#include "tracepoints/events.h"
#include "tracepoints/text.h"

struct event_names {
	/* Names a FIELD_SITE, FIELD_VARIABLE or FIELD_ENTRY id; NULL if it is unknown. */
	const char *(*lookup)(void *context, enum field_kind kind, uint32_t id);
	void *context;
};

void text_add_event(struct text *text, const struct event *event, const struct event_names *names);

void text_add_number(struct text *text, const struct event_field *field, uint64_t value,
		     const struct event_names *names);

/* "always, tofrom" */
const char *text_add_map_type(struct text *text, uint32_t type);
#define MAP_TYPE_TEXT(type) text_add_map_type(&TEXT_ON_STACK(64), type)

/* "unified_address, unified_shared_memory", or "nothing" */
const char *text_add_requires(struct text *text, uint32_t flags);
#define REQUIRES_TEXT(flags) text_add_requires(&TEXT_ON_STACK(96), flags)

#endif
