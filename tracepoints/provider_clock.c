#include "tracepoints/provider_clock.h"

#include <lttng/ust-clock.h>
#include <time.h>

#define SECOND UINT64_C(1000000000)

__thread uint64_t event_time __attribute__((tls_model("initial-exec")));

static uint64_t read_clock(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	event_time = (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
	return event_time;
}

#define KEEP_DEFAULT(part) \
	do { \
		lttng_ust_clock_##part##_function function; \
\
		lttng_ust_trace_clock_get_##part##_cb(&function); \
		lttng_ust_trace_clock_set_##part##_cb(function); \
	} while (0)

void event_time_start(void)
{
	if (lttng_ust_trace_clock_set_read64_cb(read_clock))
		return;
	KEEP_DEFAULT(freq);
	KEEP_DEFAULT(uuid);
	KEEP_DEFAULT(name);
	KEEP_DEFAULT(description);
	lttng_ust_enable_trace_clock_override();
}
