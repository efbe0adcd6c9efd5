/* The way of one event: into the model, to the analyses, and then the end of what it ends. */
#include "analysis/model/pass.h"

#include "analysis/model/internal.h"

#include <string.h>

static void route_find_fields(struct route *route, enum event_type type)
{
	for (const struct event_field *field = event_classes[type].fields(); field->name; field++) {
		if (field->kind == FIELD_U64 && g_str_equal(field->name, "mapping"))
			route->mapping_offset = field->offset;
		else if (field->kind == FIELD_VARIABLE && g_str_equal(field->name, "variable"))
			route->variable_offset = field->offset;
	}
}

void routes_build(struct model *model)
{
	for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++) {
		struct listener *listener = model->routes[type].listeners;

		route_find_fields(&model->routes[type], type);
		for (unsigned i = 0; i < model->client_count; i++) {
			const struct client *client = &model->clients[i];

			if (client->analysis->on[type])
				*listener++ =
					(struct listener){client->analysis->on[type], client->self};
			if (client->analysis->on_any)
				*listener++ =
					(struct listener){client->analysis->on_any, client->self};
		}
	}
}

static void resolve_fields(struct step *step, const struct route *route)
{
	const char *event = (const char *)step->event;
	uint64_t mapping = 0;
	uint32_t variable;

	if (route->mapping_offset) {
		memcpy(&mapping, event + route->mapping_offset, sizeof(mapping));
		step->mapping = g_hash_table_lookup(step->process->mappings_by_id, &mapping);
	}
	if (route->variable_offset) {
		memcpy(&variable, event + route->variable_offset, sizeof(variable));
		step->variable = process_site(step->process, variable);
	}
	if (step->process->labels || step->event->type == EVENT_map_miss)
		labels_apply(step, mapping);
}

static void take_state_begin(struct step *step)
{
	struct thread *thread = step->thread;

	process_identify(step->process, step->event);
	step->in_dump = thread->in_dump = true;
	thread->dump_cause = EVENT_AS(state_begin, step->event)->cause;
	thread->dump_begin = step->time;
}

static void take_lifecycle(struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;
	struct process *process = step->process;

	names_take_event(step);
	switch (event->header.type) {
	case EVENT_process_start:
		process_identify(process, step->event);
		break;
	case EVENT_process_end:
		process->end_time = step->time;
		process->ending = MAX(process->ending, ENDING_NORMAL);
		break;
	case EVENT_state_begin:
		take_state_begin(step);
		break;
	case EVENT_error:
		stacks_take_error(step);
		if (event->error.fatal)
			process->ending = ENDING_FATAL_ERROR;
		break;
	case EVENT_library_register:
		if (!step->in_dump || step->thread->dump_cause != STATE_fork)
			process_count(process);
		break;
	case EVENT_requires:
		process->requirements = event->requires
		.effective;
		break;
	case EVENT_observing:
		process->is_observed = true;
		break;
	case EVENT_unit:
		sources_add_unit(step);
		break;
	case EVENT_global_bound:
		mapping_take_global(step);
		break;
	case EVENT_mapping_state:
		mapping_take_state(step);
		break;
	default:
		break;
	}
}

static void take(struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;

	switch (event->header.type) {
	case EVENT_construct_begin:
		construct_take_begin(step);
		step->construct->is_in_part = step->process->run->is_in_part;
		sources_add_construct(step);
		break;
	case EVENT_construct_end:
		operations_abandon(step->thread);
		break;
	case EVENT_map_create:
		mapping_take_create(step);
		construct_add_item(step, event->map_create.copy);
		break;
	case EVENT_map_enter:
	case EVENT_map_exit:
		mapping_take_count(step);
		construct_add_item(step, event->map_enter.copy);
		break;
	case EVENT_map_miss:
		construct_add_item(step, COPY_not_asked);
		break;
	case EVENT_phase_begin:
	case EVENT_phase_end:
		phases_take_event(step);
		break;
	case EVENT_mapping_label:
		if (step->mapping)
			mapping_set_label(step->mapping, event->mapping_label.label);
		break;
	default:
		if (event_classes[event->header.type].level == LEVEL_LIFECYCLE)
			take_lifecycle(step);
		else
			operations_take_event(step);
	}
}

static void leave(const struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;
	struct process *process = step->process;
	struct thread *thread = step->thread;

	switch (event->header.type) {
	case EVENT_construct_end:
		construct_close(thread);
		break;
	case EVENT_image_unload:
		mappings_unload(process, process_device(process, event->image_unload.device),
				process_image(process, event->image_unload.image));
		break;
	case EVENT_state_end:
		if (thread->in_dump &&
		    process_lifecycle_is_whole_since(process, thread->dump_begin))
			mappings_drop_unlisted(process, thread->dump_begin);
		thread->in_dump = false;
		break;
	default:
		break;
	}
}

/* Where constructs were not recorded, no construct_end lets go of the items. */
#define MAX_LOOSE_ITEMS 256

static void prepare_thread(struct step *step)
{
	struct thread *thread = step->thread;

	step->process->level = step->process->recording->level;
	thread->previous_time = thread->last_time;
	thread->last_time = step->process->last_time = step->time;
	/* A dump has only lifecycle events, so any other shows that its end was lost. */
	if (thread->in_dump && event_classes[step->event->type].level != LEVEL_LIFECYCLE)
		thread->in_dump = false;
	step->in_dump = thread->in_dump;
	if (thread->copy.kind)
		operations_finish_copy(step);
	if (!step->construct->is_open && step->construct->item_count >= MAX_LOOSE_ITEMS)
		construct_release_items(step->construct, thread);
}

static void count_event(struct run *run, const struct step *step)
{
	struct model *model = run->model;

	run->is_in_part = !options_cut_the_run(model->options) || phases_is_in_part(step);
	if (!run->is_in_part)
		return;
	if (!run->totals.events++)
		model->part_start = step->time;
	model->part_end = step->time;
}

void run_take_event(struct run *run, struct recording *recording, uint64_t time,
		    const struct event *event)
{
	run->now = MAX(run->now, time);
	run->start = run->start ?: run->now;
	if (!recording->event_count++)
		recording->first_time = run->now;
	recording->last_time = run->now;

	const struct route *route = &run->model->routes[event->type];
	struct thread *thread = recording_thread(run, recording, event);
	struct step step = {
		.event = event,
		.time = run->now,
		.process = thread->process,
		.thread = thread,
		.construct = thread->construct,
		.variable = thread->process->unknown_site,
	};

	count_event(run, &step);
	if (event->type == EVENT_crash_frame) {
		stacks_take_crash_frame(&step);
		return;
	}
	prepare_thread(&step);
	resolve_fields(&step, route);
	take(&step);
	phases_take_step(&step);
	for (const struct listener *listener = route->listeners; listener->handle; listener++)
		listener->handle(listener->self, &step);
	leave(&step);
}
