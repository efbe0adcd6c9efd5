#include "src/runtime/observers/debug.h"

#include <inttypes.h>

#include "src/runtime/base/clock.h"
#include "src/runtime/base/emit.h"
#include "src/runtime/observers/output.h"

static uint64_t start_time;

static void debug_observe(const struct event *event)
{
	const uint64_t microseconds = (clock_now() - start_time) / 1000;
	struct text line = OUTPUT_LINE;

	text_add(&line, "omptarget --> %" PRIu64 ".%06" PRIu64 " [%" PRIu32 "/%" PRIu32 "] ",
		 microseconds / 1000000, microseconds % 1000000, event->pid, event->tid);
	text_add_event(&line, event, &runtime_names);
	output_line(&line);
}

void debug_start(void)
{
	start_time = clock_now();
	emit_add_observer(debug_observe);
}
