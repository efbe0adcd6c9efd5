/* The one way out for events: to LTTng, then to each live observer. */
#ifndef OFFTRACE_RUNTIME_BASE_EMIT_H
#define OFFTRACE_RUNTIME_BASE_EMIT_H

#include "src/runtime/base/base.h"
#include "tracepoints/event_text.h"
#include "tracepoints/provider.h"

/* Each points at LTTng's own flag for the event, or at a constant. */
extern const volatile int *_Atomic event_gates[EVENT_TYPE_COUNT]
	__attribute__((visibility("hidden")));

#define LISTENING(name) unlikely(*load_relaxed(&event_gates[EVENT_##name]))

/* The same for LTTng alone, without the observers. */
extern const volatile int *_Atomic recording_gates[EVENT_TYPE_COUNT]
	__attribute__((visibility("hidden")));

#define RECORDING(name) unlikely(*load_relaxed(&recording_gates[EVENT_##name]))

/* EMIT(launch_begin, .kernel = id). The fields are evaluated only while someone listens. */
#define EMIT(name, ...) \
	do { \
		if (LISTENING(name)) \
			emit(&(struct event_##name){.header.type = EVENT_##name, __VA_ARGS__} \
				      .header); \
	} while (0)

/* Fills in the process and thread ids. */
void emit(struct event *event);

/*
 * Sees every step, on the thread that takes it, but no state dump. It may emit, and may read the
 * thread's construct. The events of register.h, site, globals_init_begin, constructors_begin,
 * global_bound and image_unload come under the runtime's locks: for those it must not call the
 * runtime, the dynamic loader or the user's code.
 */
typedef void event_observer(const struct event *event);

/* For good: there is no way to remove one. */
void emit_add_observer(event_observer *observer);

void emit_set_provider(const struct provider *provider);

#endif
