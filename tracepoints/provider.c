/* The LTTng provider, as a module, so that the runtime itself never needs LTTng-UST. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tracepoints/provider_events.h"

#include "tracepoints/provider.h"
#include "tracepoints/provider_life.h"

/* clang-format off */
#define DEFINE_RECORDER(name, level, text) \
	static void record_##name(const struct event *event) \
	{ \
		lttng_ust_tracepoint(omptarget, name, EVENT_AS(name, event)); \
	}
ALL_EVENTS(DEFINE_RECORDER)

#define RECORDER(name, level, text) record_##name,
#define ENABLED_FLAG(name, level, text) &lttng_ust_tracepoint_omptarget___##name.state,

const struct provider offtrace_provider = {
	.enabled = {ALL_EVENTS(ENABLED_FLAG)},
	.record = {ALL_EVENTS(RECORDER)},
	.connect = provider_connect,
	.before_fork = provider_before_fork,
	.after_fork_in_parent = provider_after_fork_in_parent,
	.after_fork_in_child = provider_after_fork_in_child,
};
/* clang-format on */
