#include "tracepoints/provider_payload.h"

#include <errno.h>
#include <lttng/urcu/urcu-ust.h>
#include <lttng/ust-events.h>
#include <lttng/ust-ringbuffer-context.h>
#include <poll.h>

#include "tracepoints/provider_internals.h"
#include "tracepoints/provider_writer.h"

#ifdef LTTNG_UST_RING_BUFFER_NATURAL_ALIGN
#error "payloads are packed, but this LTTng-UST aligns each field"
#endif

#define READ(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define LONGEST_PAUSE_MS 16
#define MOST_HOPELESS_CHANNELS 8

typedef void probe_fn(void *data, const struct event *event);

/* Those that stayed jammed, such as another session's. Waiting for one again would be in vain. */
static const struct lttng_ust_channel_buffer *_Atomic hopeless[MOST_HOPELESS_CHANNELS];
static atomic_uint hopeless_count;

static bool is_hopeless(const struct lttng_ust_channel_buffer *channel)
{
	for (unsigned i = 0; i < MOST_HOPELESS_CHANNELS; i++)
		if (hopeless[i] == channel)
			return true;
	return false;
}

static void pause_outside_event(struct writer *row, int milliseconds)
{
	const int program_errno = errno;

	writer_end_event(row);
	poll(NULL, 0, milliseconds);
	writer_begin_event(row);
	errno = program_errno;
}

/*
 * The ring has come round to a packet with an unfinished event, and LTTng would drop every event
 * until that changes. But its writer will run again or, if it is dead, the packet will be mended.
 */
static __attribute__((noinline)) int wait_for_packet(struct lttng_ust_ring_buffer_ctx *context,
						     const struct lttng_ust_channel_buffer *channel,
						     struct own_row self)
{
	int result = -EIO;

	for (uint32_t waited = 0, pause = 1; result == -EIO && !is_hopeless(channel);
	     waited += pause, pause += pause < LONGEST_PAUSE_MS) {
		if (waited > self.table->patience_ms) {
			hopeless[hopeless_count++ % MOST_HOPELESS_CHANNELS] = channel;
			break;
		}
		writers_report(self.table, TROUBLE_RETRIED);
		pause_outside_event(self.row, (int)pause);
		result = channel->ops->event_reserve(context);
	}
	return result;
}

static inline bool reserve(struct lttng_ust_ring_buffer_ctx *context,
			   const struct lttng_ust_channel_buffer *channel, struct own_row self)
{
	const uint32_t start = self.table ? self.table->clock_ms : 0;
	const int result = channel->ops->event_reserve(context);

	if (__builtin_expect(result >= 0, 1) || !self.table)
		return result >= 0;
	if (result == -ENOBUFS && self.table->clock_ms - start >= self.table->stall_ms)
		writers_report(self.table, TROUBLE_STALLED);
	if (result == -EIO && wait_for_packet(context, channel, self) >= 0)
		return true;
	writers_report(self.table, TROUBLE_DROPPED);
	return false;
}

static inline void write_fields(struct lttng_ust_ring_buffer_ctx *context,
				const struct lttng_ust_channel_buffer *channel,
				const struct payload *payload)
{
	size_t done = 0;

	for (unsigned i = 0; i < payload->long_count; i++) {
		const struct long_string *string = &payload->long_strings[i];

		channel->ops->event_write(context, payload->bytes + done, string->at - done, 1);
		channel->ops->event_write(context, string->text, string->size, 1);
		done = string->at;
	}
	channel->ops->event_write(context, payload->bytes + done, payload->packed - done, 1);
}

static inline bool write_whole(const struct payload *payload,
			       struct lttng_ust_event_recorder *recorder, struct own_row self)
{
	struct lttng_ust_probe_ctx probe = {.struct_size = sizeof(probe),
					    .ip = __builtin_return_address(0)};
	const struct lttng_ust_channel_buffer *channel = recorder->chan;
	struct lttng_ust_ring_buffer_ctx context;

	if (!READ(channel->parent->session->active) || !READ(channel->parent->enabled) ||
	    !READ(recorder->parent->enabled))
		return false;
	lttng_ust_ring_buffer_ctx_init(&context, recorder, payload->packed + payload->long_size, 1,
				       &probe);
	if (!reserve(&context, channel, self))
		return false;
	write_fields(&context, channel, payload);
	channel->ops->event_commit(&context);
	return true;
}

/* The library may be newer than the headers, and then shows a change by the struct's size. */
static inline bool is_plain_recorder(const struct lttng_ust_event_common *event)
{
	return LTTNG_INTERNALS_ARE_KNOWN && event->struct_size == sizeof(*event) &&
	       event->type == LTTNG_UST_EVENT_TYPE_RECORDER && !READ(event->eval_filter);
}

void payload_record(const struct payload *payload, struct lttng_ust_tracepoint *tracepoint,
		    void (*generated_probe)(void))
{
	const struct own_row self = writer_self();
	const size_t size = SHORTEST_EVENT_HEADER + payload->packed + payload->long_size;
	bool is_written = false;

	lttng_ust_urcu_read_lock();
	writer_begin_event(self.row);
	for (const struct lttng_ust_tracepoint_probe *probe =
		     __atomic_load_n(&tracepoint->probes, __ATOMIC_CONSUME);
	     probe && probe->func; probe++) {
		const struct lttng_ust_event_common *event = probe->data;

		if (probe->func == generated_probe && is_plain_recorder(event))
			is_written |= write_whole(payload, event->child, self);
		else
			((probe_fn *)probe->func)(probe->data, payload->event);
	}
	if (is_written && self.row) {
		ROW_ADD(self.row, bytes[level_index(payload->level)], size);
		self.row->unannounced_bytes += size;
	}
	writer_end_event(self.row);
	lttng_ust_urcu_read_unlock();
	/* The keeper may itself be waiting for lifecycle events. */
	if (self.row && self.row->unannounced_bytes >= BYTES_PER_ANNOUNCEMENT &&
	    payload->level != LEVEL_LIFECYCLE)
		writer_announce_bytes(self);
}
