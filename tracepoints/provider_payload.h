/*
 * An event's fields as the bytes that LTTng would write. LTTng's generated probe makes a call into
 * the ring buffer for each field and copies strings a byte at a time; this makes one call in all.
 */
#ifndef OFFTRACE_PROVIDER_PAYLOAD_H
#define OFFTRACE_PROVIDER_PAYLOAD_H

#include <lttng/tracepoint-types.h>
#include <string.h>

#include "tracepoints/events.h"

#define PAYLOAD_STRING_ROOM 256

struct payload {
	size_t size;
	bool is_too_long;
	unsigned char bytes[PAYLOAD_STRING_ROOM + sizeof(union any_event)];
};

static inline void payload_add(struct payload *payload, const void *field, size_t size)
{
	memcpy(payload->bytes + payload->size, field, size);
	payload->size += size;
}

static inline void payload_add_string(struct payload *payload, const void *field, size_t unused)
{
	const char *string = *(const char *const *)field ? *(const char *const *)field : "";
	const size_t size = strlen(string) + 1;

	(void)unused;
	if (payload->size + size > PAYLOAD_STRING_ROOM)
		payload->is_too_long = true;
	else
		payload_add(payload, string, size);
}

static inline void payload_start(struct payload *payload, const struct event *header)
{
	payload->size = 0;
	payload->is_too_long = false;
	payload_add(payload, &header->pid, sizeof(header->pid));
	payload_add(payload, &header->tid, sizeof(header->tid));
}

/*
 * Does what `generated_probe` would. Returns false, having done nothing, where that is more than
 * one plain write: for a second recording, a filter or a trigger.
 */
bool payload_record(const struct payload *payload, struct lttng_ust_tracepoint *tracepoint,
		    void (*generated_probe)(void));

#endif
