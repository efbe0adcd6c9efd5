/* The environment, read once. A malformed value is named on stderr and its default is used. */
#ifndef OFFTRACE_RUNTIME_BASE_RUNTIME_SETTINGS_H
#define OFFTRACE_RUNTIME_BASE_RUNTIME_SETTINGS_H

#include "plugins/offtrace-plugin.h"

struct settings {
	bool check_data;
	bool lttng;
	bool stacks;
	bool crash_stacks;
	bool times_all;
	bool attach_always;
	int32_t rank;
	uint64_t cache_threshold;
	struct offtrace_settings device;
};

/* Valid once the runtime has started. */
extern struct settings settings __attribute__((visibility("hidden")));

/* In two steps, so that a recording has the complaints about the second. */
void settings_read_for_tracing(void);
void settings_read_for_devices(void);

/* Decimal, hexadecimal after 0x, or -1 for `limit`. */
uint64_t settings_number(const char *name, uint64_t limit, uint64_t fallback);

#endif
