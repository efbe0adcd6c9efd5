/* From Babeltrace's events to the structs of tracepoints/events.h. */
#ifndef OFFTRACE_DECODE_DECODER_H
#define OFFTRACE_DECODE_DECODER_H

#include <babeltrace2/babeltrace.h>

#include "tracepoints/events.h"

/* For the events of one class. It finds each field by name once, so the trace may have others. */
struct decoder;

/* The event that a class stands for, or EVENT_TYPE_COUNT for another provider's or a newer one. */
enum event_type event_class_type(const bt_event_class *class);

struct decoder *decoder_new(const bt_event_class *class);
void decoder_free(void *decoder);

enum decoding {
	DECODING_DONE,
	DECODING_FOREIGN,
	DECODING_UNKNOWN_VALUE, /* An enumeration has a value that this version lacks. */
};

/* A field that the trace lacks reads as 0 or "". The strings last as long as `source`. */
enum decoding decoder_decode(const struct decoder *decoder, const bt_event *source,
			     union any_event *event);

#endif
