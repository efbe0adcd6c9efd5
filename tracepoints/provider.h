/* What the runtime finds in the module that holds the LTTng provider. */
#ifndef OFFTRACE_PROVIDER_H
#define OFFTRACE_PROVIDER_H

#include "tracepoints/writer_table.h"

#define PROVIDER_FILE "lttng-provider.so"
#define EXIT_ORDER_FILE "exit-order.so"
#define SHADOW_PROVIDER_FILE "observe-provider.so"
#define SHADOW_EXIT_ORDER_FILE "observe-exit-order.so"

struct provider_hooks {
	/* On one of LTTng's threads, when a recording starts or asks for a state dump. */
	void (*dump_state)(void);
	/* At exit, while events can still be recorded. */
	void (*last_call)(void);
};

struct provider {
	const volatile int *enabled[EVENT_TYPE_COUNT];
	void (*record[EVENT_TYPE_COUNT])(const struct event *event);
	void (*connect)(const struct provider_hooks *hooks);
	void (*use_writers)(struct writer_table *table);
	void (*before_fork)(void);
	void (*after_fork_in_parent)(void);
	void (*after_fork_in_child)(void);
};

__attribute__((visibility("default"))) extern const struct provider offtrace_provider;

#endif
