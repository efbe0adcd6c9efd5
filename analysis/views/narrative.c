#include "analysis/views/narrative.h"

#include <inttypes.h>

#include "tracepoints/event_text.h"

#define LINE_CAPACITY 2048

void narrative_begin_line(const struct options *options, const struct step *step)
{
	const struct process *process = step->process;
	const uint64_t microseconds = (step->time - process->run->start) / 1000;

	terminal_print(options, STYLE_FAINT, "%4" PRIu64 ".%06" PRIu64 " %s ",
		       microseconds / 1000000, microseconds % 1000000, process->host);
	if (process->rank >= 0)
		terminal_print(options, STYLE_FAINT, "rank %d ", process->rank);
	terminal_print(options, STYLE_FAINT, "%u/%u  ", process->pid, step->thread->tid);
}

static const char *look_up(void *process, enum field_kind kind, uint32_t id)
{
	if (kind == FIELD_ENTRY) {
		const struct entry *entry = process_entry(process, id);

		return entry->is_defined ? entry->name : NULL;
	}

	const struct site *site = process_site(process, id);

	if (kind == FIELD_VARIABLE)
		return *site->name ? site->name : NULL;
	return *site->file || site->is_defined ? site->place : NULL;
}

void narrative_print_event(const struct options *options, const struct step *step)
{
	const struct event_names names = {look_up, step->process};
	struct text text = TEXT_ON_STACK(LINE_CAPACITY);
	const enum event_type type = step->event->type;
	const enum style if_no_error = type == EVENT_construct_begin ? STYLE_STRONG : STYLE_PLAIN;

	text_add_event(&text, step->event, &names);
	terminal_print(options, type == EVENT_error ? STYLE_ERROR : if_no_error, "%s", text.bytes);
	terminal_end_line(options);
}
