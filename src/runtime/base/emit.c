#include "src/runtime/base/emit.h"

#include "src/runtime/base/thread.h"
#include "src/runtime/hooks/shadow_hooks.h"

#define MAX_OBSERVERS 8

static const volatile int never = 0;
static const volatile int always = 1;

const volatile int *_Atomic event_gates[EVENT_TYPE_COUNT] = {[0 ... EVENT_TYPE_COUNT - 1] = &never};
const volatile int *_Atomic recording_gates[EVENT_TYPE_COUNT] = {[0 ... EVENT_TYPE_COUNT - 1] =
									 &never};

static const struct provider *_Atomic lttng;
static event_observer *_Atomic observers[MAX_OBSERVERS + 1];
static atomic_uint observer_count;

void emit(struct event *event)
{
	const struct thread *thread = thread_self();
	const struct provider *provider = load_acquire(&lttng);
	event_observer *observer;

	event->pid = thread->pid;
	event->tid = thread->tid;
	if (provider)
		provider->record[event->type](event);
	for (size_t i = 0; (observer = load_acquire(&observers[i])) && !thread->is_dumping; i++)
		observer(event);
}

void emit_add_observer(event_observer *observer)
{
	const unsigned slot = atomic_fetch_add(&observer_count, 1);

	if (slot < MAX_OBSERVERS)
		store_release(&observers[slot], observer);
	for (size_t type = 0; type < EVENT_TYPE_COUNT; type++)
		store_release(&event_gates[type], &always);
}

void emit_set_provider(const struct provider *provider)
{
	store_release(&lttng, provider);
	for (size_t type = 0; type < EVENT_TYPE_COUNT; type++) {
		const volatile int *closed = &never;

		if (shadow && !shadow->tells(type))
			continue;
		store_release(&recording_gates[type], provider->enabled[type]);
		atomic_compare_exchange_strong(&event_gates[type], &closed,
					       provider->enabled[type]);
	}
}
