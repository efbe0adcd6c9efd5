/*
 * An event's fields as the bytes that LTTng would write. LTTng's generated probe makes a call into
 * the ring buffer for each field, copies strings a byte at a time, and drops an event without a
 * word. This makes one call in all, and sees what became of it.
 */
#ifndef OFFTRACE_PROVIDER_PAYLOAD_H
#define OFFTRACE_PROVIDER_PAYLOAD_H

#include <lttng/tracepoint-types.h>
#include <string.h>

#include "tracepoints/events.h"

#define PAYLOAD_STRING_ROOM 256
#define MOST_STRINGS 4

/* One that did not fit, and is written from where it is, before the packed byte `at`. */
struct long_string {
	const char *text;
	size_t size, at;
};

struct payload {
	const struct event *event;
	enum event_level level;
	size_t packed, long_size;
	unsigned long_count;
	struct long_string long_strings[MOST_STRINGS];
	unsigned char bytes[PAYLOAD_STRING_ROOM + sizeof(union any_event)];
};

static inline void payload_add(struct payload *payload, const void *field, size_t size)
{
	memcpy(payload->bytes + payload->packed, field, size);
	payload->packed += size;
}

static inline void payload_add_string(struct payload *payload, const void *field, size_t unused)
{
	const char *string = *(const char *const *)field ? *(const char *const *)field : "";
	const size_t size = strlen(string) + 1;

	(void)unused;
	if (payload->packed + size <= PAYLOAD_STRING_ROOM) {
		payload_add(payload, string, size);
		return;
	}
	payload->long_strings[payload->long_count++] =
		(struct long_string){string, size, payload->packed};
	payload->long_size += size;
}

static inline void payload_start(struct payload *payload, const struct event *event,
				 enum event_level level)
{
	payload->event = event;
	payload->level = level;
	payload->packed = payload->long_size = payload->long_count = 0;
	payload_add(payload, &event->pid, sizeof(event->pid));
	payload_add(payload, &event->tid, sizeof(event->tid));
}

/* Does what firing the tracepoint would. `generated_probe` is left the filters and triggers. */
void payload_record(const struct payload *payload, struct lttng_ust_tracepoint *tracepoint,
		    void (*generated_probe)(void));

#endif
