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

void narrative_print_event(const struct options *options, const struct step *step)
{
	const struct event_names names = process_names(step->process);
	struct text text = TEXT_ON_STACK(LINE_CAPACITY);
	const char *label = process_title(step->process, step->variable->name);
	const enum event_type type = step->event->type;
	const enum style if_no_error = type == EVENT_construct_begin ? STYLE_STRONG : STYLE_PLAIN;

	text_add_event(&text, step->event, &names);
	if (label != step->variable->name)
		text_add(&text, " [%s]", label);
	terminal_print_line(options, type == EVENT_error ? STYLE_ERROR : if_no_error, "%s",
			    text.bytes);
}
