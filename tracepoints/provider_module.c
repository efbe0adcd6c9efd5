/* The LTTng provider, as a module, so that the runtime itself never needs LTTng-UST. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tracepoints/provider_events.h"

#include "tracepoints/provider.h"
#include "tracepoints/provider_life.h"
#include "tracepoints/provider_payload.h"
#include "tracepoints/provider_sums.h"
#include "tracepoints/provider_writer.h"

#define TRACEPOINT_OF(name) lttng_ust_tracepoint_omptarget___##name
#define PROBE_OF(name) ((void (*)(void))lttng_ust__event_probe__omptarget___##name)

/* clang-format off */
#define PACK_FIELD(kind, name) \
	_Generic(event->name, const char *: payload_add_string, default: payload_add)( \
		&payload, &event->name, sizeof(event->name));
#define PACK_ENUM_FIELD(enumeration, name) payload_add(&payload, &event->name, sizeof(event->name));

#define COUNT_STRING(kind, name) + (FIELD_##kind == FIELD_STRING)
#define COUNT_NOTHING(enumeration, name)

#define DEFINE_RECORDER(name, level, text) \
	_Static_assert(0 FIELDS_##name(COUNT_STRING, COUNT_NOTHING) <= MOST_STRINGS, #name); \
	static void record_##name(const struct event *header) \
	{ \
		const struct event_##name *event __attribute__((unused)) = EVENT_AS(name, header); \
		struct payload payload; \
		\
		if (!lttng_ust_tracepoint_enabled(omptarget, name)) \
			return; \
		payload_start(&payload, header, LEVEL_##level); \
		FIELDS_##name(PACK_FIELD, PACK_ENUM_FIELD) \
		payload_record(&payload, &TRACEPOINT_OF(name), PROBE_OF(name)); \
		sums_take(EVENT_##name, header); \
	}
ALL_EVENTS(DEFINE_RECORDER)

#define RECORDER(name, level, text) record_##name,
#define ENABLED_FLAG(name, level, text) &TRACEPOINT_OF(name).state,

const struct provider offtrace_provider = {
	.enabled = {ALL_EVENTS(ENABLED_FLAG)},
	.record = {ALL_EVENTS(RECORDER)},
	.connect = provider_connect,
	.use_writers = writer_use_table,
	.before_fork = provider_before_fork,
	.after_fork_in_parent = provider_after_fork_in_parent,
	.after_fork_in_child = provider_after_fork_in_child,
};
/* clang-format on */
