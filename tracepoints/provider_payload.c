#include "tracepoints/provider_payload.h"

#include <lttng/urcu/urcu-ust.h>
#include <lttng/ust-events.h>
#include <lttng/ust-ringbuffer-context.h>

#ifdef LTTNG_UST_RING_BUFFER_NATURAL_ALIGN
#error "payloads are packed, but this LTTng-UST aligns each field"
#endif

#define READ(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)

static inline void write_whole(const struct payload *payload,
			       struct lttng_ust_event_recorder *recorder, void *caller)
{
	struct lttng_ust_probe_ctx probe = {.struct_size = sizeof(probe), .ip = caller};
	const struct lttng_ust_channel_buffer *channel = recorder->chan;
	struct lttng_ust_ring_buffer_ctx context;

	if (!READ(channel->parent->session->active) || !READ(channel->parent->enabled) ||
	    !READ(recorder->parent->enabled))
		return;
	lttng_ust_ring_buffer_ctx_init(&context, recorder, payload->size, 1, &probe);
	if (channel->ops->event_reserve(&context) < 0)
		return;
	channel->ops->event_write(&context, payload->bytes, payload->size, 1);
	channel->ops->event_commit(&context);
}

bool payload_record(const struct payload *payload, struct lttng_ust_tracepoint *tracepoint,
		    void (*generated_probe)(void))
{
	lttng_ust_urcu_read_lock();

	const struct lttng_ust_tracepoint_probe *probes =
		__atomic_load_n(&tracepoint->probes, __ATOMIC_CONSUME);
	const struct lttng_ust_event_common *event =
		probes && probes[0].func == generated_probe && !probes[1].func ? probes[0].data
									       : NULL;
	const bool is_plain = event && event->type == LTTNG_UST_EVENT_TYPE_RECORDER &&
			      !READ(event->eval_filter) && !payload->is_too_long;

	if (is_plain)
		write_whole(payload, event->child, __builtin_return_address(0));
	lttng_ust_urcu_read_unlock();
	return is_plain;
}
