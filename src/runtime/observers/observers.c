#include "src/runtime/observers/observers.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/runtime/emit.h"
#include "src/runtime/observers/debug.h"
#include "src/runtime/observers/info.h"
#include "src/runtime/observers/ompt.h"
#include "src/runtime/observers/profile.h"
#include "src/runtime/observers/tables.h"
#include "src/runtime/observers/tool.h"
#include "src/runtime/settings.h"

static void observe_removal(const struct ledger_row *row)
{
	info_observe_removal(row);
	ompt_observe_removal(row);
}

/* LIBOMPTARGET_INFO and OMPT share the ledger. */
static void observe_with_ledger(const struct event *event)
{
	ledger_apply(event);
	if (event->type == EVENT_construct_end)
		ledger_settle(observe_removal);
	info_observe(event);
	ompt_observe(event);
}

static void start_ledger_once(void)
{
	static atomic_bool is_started;

	if (atomic_exchange(&is_started, true))
		return;
	emit_add_observer(observe_with_ledger);
	ledger_catch_up();
}

void observers_start(void)
{
	const char *profile_path = getenv("LIBOMPTARGET_PROFILE");

	if (settings_number("LIBOMPTARGET_DEBUG", UINT32_MAX, 0))
		debug_start();
	if (profile_path && *profile_path)
		profile_start(profile_path);
	observers_set_info((uint32_t)settings_number("LIBOMPTARGET_INFO", UINT32_MAX, 0));
}

void observers_find_tool(void)
{
	if (tool_connect())
		start_ledger_once();
}

void observers_set_info(uint32_t bits)
{
	if (bits)
		start_ledger_once();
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

void observers_at_fork(enum fork_stage stage)
{
	ledger_at_fork(stage);
}
