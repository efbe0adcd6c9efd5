/* `offtrace log`: the run as a narrative, with each construct's steps indented under it. */
#include "analysis/views/narrative.h"

#define INDENT 2

static void *create(G_GNUC_UNUSED const struct run *run, const struct options *options,
		    G_GNUC_UNUSED struct slot slot)
{
	return (void *)options;
}

/* Definitions only give the other lines their names, and a dump for a listener repeats them. */
static bool is_bookkeeping(const struct step *step)
{
	switch (step->event->type) {
	case EVENT_site:
	case EVENT_site_stack:
	case EVENT_site_parameter:
	case EVENT_first_label:
	case EVENT_entry:
	case EVENT_launch_end:
	case EVENT_state_end:
		return true;
	case EVENT_construct_end:
		return EVENT_AS(construct_end, step->event)->outcome == OUTCOME_done;
	case EVENT_state_begin:
	case EVENT_mapping_state:
		return false;
	default:
		return step->in_dump;
	}
}

static size_t depth_of(const struct step *step)
{
	const enum event_type type = step->event->type;
	const struct construct *construct = step->construct;

	return construct->depth + (construct->is_open && type != EVENT_construct_begin) +
	       (step->in_dump && type != EVENT_state_begin);
}

static void on_any(void *self, const struct step *step)
{
	const struct options *options = self;

	if (!options->all && is_bookkeeping(step))
		return;
	narrative_begin_line(options, step);
	terminal_pad(options, INDENT * depth_of(step));
	narrative_print_event(options, step);
}

const struct analysis log_analysis = {.name = "log", .create = create, .on_any = on_any};
