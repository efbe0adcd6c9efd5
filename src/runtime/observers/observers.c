#include "src/runtime/observers/observers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/observers/current.h"
#include "src/runtime/observers/info.h"
#include "src/runtime/observers/info_tables.h"
#include "src/runtime/observers/ompt.h"
#include "src/runtime/observers/output.h"
#include "src/runtime/observers/profile.h"
#include "src/runtime/observers/tool.h"
#include "src/util/clock.h"

/* A mapping that a construct in progress has deleted. It is told of once the copies are over. */
struct removal {
	struct event_mapping_state mapping;
	const struct construct *construct;
	struct removal *next;
};

/* The latest first, so those of a nested construct lead. */
static THREAD_LOCAL struct removal *removals;

static void note_removal(const struct event_map_exit *item)
{
	struct removal *removal = must_allocate(1, sizeof(*removal));

	*removal = (struct removal){current_mapping(item->mapping, item->host, item->size),
				    current(), removals};
	removals = removal;
}

static void tell_removals(void)
{
	struct removal *in_order = NULL, *removal;

	while ((removal = removals) && removal->construct == current()) {
		removals = removal->next;
		removal->next = in_order;
		in_order = removal;
	}
	while ((removal = in_order)) {
		in_order = removal->next;
		info_observe_removal(&removal->mapping);
		ompt_observe_removal(&removal->mapping);
		free(removal);
	}
}

static void observe_for_info_and_tool(const struct event *event)
{
	if (event->type == EVENT_map_exit && EVENT_AS(map_exit, event)->change == CHANGE_deleted)
		note_removal(EVENT_AS(map_exit, event));
	if (event->type == EVENT_construct_end)
		tell_removals();
	info_observe(event);
	ompt_observe(event);
}

static void start_info_and_tool(void)
{
	static atomic_bool is_started;

	if (!atomic_exchange(&is_started, true))
		emit_add_observer(observe_for_info_and_tool);
}

static uint64_t start_time;

/* LIBOMPTARGET_DEBUG: every event as a line on stderr. */
static void debug_observe(const struct event *event)
{
	const uint64_t microseconds = (clock_now() - start_time) / 1000;
	struct text line = OUTPUT_LINE;

	text_add(&line, "omptarget --> %" PRIu64 ".%06" PRIu64 " [%" PRIu32 "/%" PRIu32 "] ",
		 microseconds / 1000000, microseconds % 1000000, event->pid, event->tid);
	text_add_event(&line, event, &runtime_names);
	output_line(&line);
}

void observers_start(void)
{
	const char *profile_path = getenv("LIBOMPTARGET_PROFILE");

	start_time = clock_now();
	if (settings_number("LIBOMPTARGET_DEBUG", UINT32_MAX, 0))
		emit_add_observer(debug_observe);
	if (profile_path && *profile_path)
		profile_start(profile_path);
	observers_set_info((uint32_t)settings_number("LIBOMPTARGET_INFO", UINT32_MAX, 0));
}

void observers_find_tool(void)
{
	if (tool_connect())
		start_info_and_tool();
}

void observers_set_info(uint32_t bits)
{
	if (bits)
		start_info_and_tool();
	info_set_bits(bits);
}

/* Through stdio, to keep its place among the program's own lines. */
static void print_on_stdout(struct text *line)
{
	puts(line->bytes);
}

void observers_print_tables(void)
{
	static const struct site routine = {.file = "libomptarget"};

	tables_print(&routine, print_on_stdout);
}
