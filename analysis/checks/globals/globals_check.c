/* The globals analysis: hands each step to the parts that want it. */
#include "analysis/checks/globals/state.h"

static struct globals *globals_of(const struct slot *slot, const struct process *process)
{
	return process_slot(process, *slot);
}

static void begin_process(void *self, struct process *process)
{
	struct globals *globals = globals_of(self, process);

	globals->process = process;
	globals->slot = *(const struct slot *)self;
}

/* Returns the process's state, with the step added to those that a race would show. */
static struct globals *follow(void *self, const struct step *step)
{
	struct globals *globals = globals_of(self, step->process);

	trail_add(&globals_thread(globals, step->thread)->trail, step);
	return globals;
}

static void on_shown_step(void *self, const struct step *step)
{
	follow(self, step);
}

static void on_init_step(void *self, const struct step *step)
{
	struct globals *globals = follow(self, step);

	globals_thread(globals, step->thread)->last_init_step = step->time;
	if (step->event->type == EVENT_globals_init_begin)
		init_race_check_init(globals, step);
	if (step->event->type == EVENT_global_bound)
		foreign_check_binding(globals, step);
	loads_take(globals, step);
}

static void on_construct_begin(void *self, const struct step *step)
{
	unregister_check_construct(follow(self, step), step);
}

static void on_construct_end(void *self, const struct step *step)
{
	struct globals *globals = follow(self, step);

	transfer_race_end_construct(globals, step);
	fallback_end_construct(globals, step);
}

static void on_transfer(void *self, const struct step *step)
{
	/* The runtime itself orders a mapping's first copy and its last with every kernel. */
	const enum transfer_cause cause = EVENT_AS(transfer, step->event)->cause;

	if (cause != CAUSE_update && cause != CAUSE_always && cause != CAUSE_api)
		return;

	struct globals *globals = follow(self, step);

	if (step->mapping && step->mapping->kind == MAPPING_global) {
		init_race_check_copy(globals, step);
		foreign_count_copy(globals, step);
		unlisted_check_copy(globals, step);
	}
	transfer_race_check_copy(globals, step);
}

static void on_launch(void *self, const struct step *step)
{
	struct globals *globals = follow(self, step);

	init_race_check_launch(globals, step);
	transfer_race_check_launch(globals, step);
}

static void on_unregister(void *self, const struct step *step)
{
	unregister_check_threads(follow(self, step), step);
}

static void on_item(void *self, const struct step *step)
{
	unlisted_check_item(globals_of(self, step->process), step);
	missing_check_item(globals_of(self, step->process), step);
}

static void on_attach(void *self, const struct step *step)
{
	transfer_race_attach(globals_of(self, step->process), step);
	unlisted_check_copy(globals_of(self, step->process), step);
}

static void on_error(void *self, const struct step *step)
{
	unregister_take_error(globals_of(self, step->process), step);
	foreign_take_error(globals_of(self, step->process), step);
}

static void on_definition(void *self, const struct step *step)
{
	struct globals *globals = globals_of(self, step->process);

	switch (step->event->type) {
	case EVENT_kernel_uses:
		uses_add(&globals->uses, step);
		break;
	case EVENT_image_scanned:
		uses_end_image(&globals->uses, step);
		break;
	case EVENT_global_linked:
		uses_link(&globals->uses, step);
		break;
	case EVENT_image_variable:
		unlisted_add_variable(globals, step);
		foreign_add_variable(globals, step);
		break;
	case EVENT_global_missing:
		missing_add(globals, step);
		break;
	case EVENT_fallback:
		fallback_add_site(globals, step);
		break;
	default:
		fallback_add_refusal(globals, step);
	}
}

static void end_process(void *self, struct process *process, struct report *report)
{
	struct globals *globals = globals_of(self, process);

	init_race_report(globals, report);
	transfer_race_report(globals, report);
	unregister_report(globals, report);
	missing_report(globals, report);
	unlisted_report(globals, report);
	foreign_report(globals, report);
	fallback_report(globals, report);
	loads_report(globals, report);
	tally_clear(&globals->missed_updates);
	uses_clear(&globals->uses);
}

const struct analysis globals_analysis = {
	.name = "globals",
	.findings = FINDINGS(
		{"pending-globals-race", SEVERITY_ERROR}, {"transfer-race", SEVERITY_WARNING},
		{"use-after-unregister", SEVERITY_ERROR}, {"global-missing", SEVERITY_ERROR},
		{"global-unreachable", SEVERITY_ERROR}, {"host-fallback", SEVERITY_WARNING}),
	.slot_sizes = {.process = sizeof(struct globals),
		       .thread = sizeof(struct globals_thread),
		       .mapping = sizeof(struct globals_mapping)},
	.on = {[EVENT_device_init_begin] = on_init_step,
	       [EVENT_device_init_end] = on_init_step,
	       [EVENT_globals_pending] = on_init_step,
	       [EVENT_globals_init_begin] = on_init_step,
	       [EVENT_globals_init_end] = on_init_step,
	       [EVENT_init_wait_begin] = on_init_step,
	       [EVENT_init_wait_end] = on_init_step,
	       [EVENT_global_bound] = on_init_step,
	       [EVENT_constructors_begin] = on_init_step,
	       [EVENT_constructors_end] = on_init_step,
	       [EVENT_image_unload] = on_init_step,
	       [EVENT_construct_begin] = on_construct_begin,
	       [EVENT_construct_end] = on_construct_end,
	       [EVENT_transfer] = on_transfer,
	       [EVENT_launch_begin] = on_launch,
	       [EVENT_launch_end] = on_shown_step,
	       [EVENT_library_unregister] = on_unregister,
	       [EVENT_map_create] = on_item,
	       [EVENT_map_enter] = on_item,
	       [EVENT_map_exit] = on_item,
	       [EVENT_map_miss] = on_item,
	       [EVENT_map_attach] = on_attach,
	       [EVENT_error] = on_error,
	       [EVENT_kernel_uses] = on_definition,
	       [EVENT_image_scanned] = on_definition,
	       [EVENT_global_linked] = on_definition,
	       [EVENT_image_variable] = on_definition,
	       [EVENT_global_missing] = on_definition,
	       [EVENT_fallback] = on_definition,
	       [EVENT_plugin] = on_definition,
	       [EVENT_plugin_devices] = on_definition,
	       [EVENT_image_verdict] = on_definition},
	.process_begin = begin_process,
	.process_end = end_process,
	.conclude = loads_conclude,
};
