/* The postmortem analysis: follows each process, so that its last moment can be told. */
#include <string.h>

#include "analysis/checks/postmortem/final_state.h"

static void *create(const struct run *run G_GNUC_UNUSED,
		    const struct options *options G_GNUC_UNUSED, struct slot slot)
{
	return g_memdup2(&slot, sizeof(slot));
}

static struct scene *scene_of(const struct slot *slot, const struct process *process)
{
	return process_slot(process, *slot);
}

static void on_any(void *self, const struct step *step)
{
	watch_take_step(thread_slot(step->thread, *(const struct slot *)self), step);
}

static void on_stage(void *self, const struct step *step)
{
	watches_take_stage(*(const struct slot *)self, step);
}

static void on_unit(void *self, const struct step *step)
{
	sources_add_unit(&scene_of(self, step->process)->sources, step);
}

static void on_construct(void *self, const struct step *step)
{
	sources_add_construct(&scene_of(self, step->process)->sources, step);
}

static void on_error(void *self, const struct step *step)
{
	const struct event_error *event = EVENT_AS(error, step->event);
	struct scene *scene = scene_of(self, step->process);
	const bool is_first = !scene->error_count++;
	const bool is_first_fatal = event->fatal && !scene->fatal_error.message;

	if (!is_first && !is_first_fatal)
		return;

	const struct failure failure = {
		.message = run_intern(step->process->run, event->message),
		.kind = event->kind,
		.thread = step->thread,
		.site = event->site ? process_site(step->process, event->site)
				    : step->construct->site,
		.variable = step->variable,
		.time = step->time,
	};

	if (is_first)
		scene->first_error = failure;
	if (is_first_fatal)
		scene->fatal_error = failure;
}

uint64_t scene_end_time(const struct scene *scene)
{
	const struct process *process = scene->process;
	const struct launch *launch = process->launch;

	if (process->ending == ENDING_STOPPED)
		return MAX(launch->stop_time, process->last_time);
	if (process->ending == ENDING_SIGNAL)
		return MAX(launch->end_time, process->last_time);
	return process->ending == ENDING_UNKNOWN ? process->run->now : process->last_time;
}

static char *describe_signal(const struct process *process)
{
	const char *name = sigabbrev_np(process->signal);
	const char *source = process->signal_is_inferred ? ", going by its wrapper's status" : "";
	const char *verb = process->signal_is_doubtful ? "may have died" : "died";

	if (!name)
		return g_strdup_printf("%s of signal %d%s", verb, process->signal, source);
	return g_strdup_printf("%s of SIG%s (%s%s)", verb, name, sigdescr_np(process->signal),
			       source);
}

const char *scene_ending(const struct scene *scene)
{
	const struct process *process = scene->process;
	g_autofree char *death = NULL;

	switch (process->ending) {
	case ENDING_NORMAL:
		return "ended normally";
	case ENDING_FATAL_ERROR:
		return "was aborted by the runtime";
	case ENDING_STOPPED:
		return process->launch->stop == STOP_TIMEOUT ? "was stopped at its time limit"
							     : "was interrupted";
	case ENDING_SIGNAL:
		death = describe_signal(process);
		return run_intern(process->run, death);
	default:
		return "has no end in the trace (_exit, exec, an unseen death, or still running)";
	}
}

static int compare_activities(gconstpointer left, gconstpointer right)
{
	const struct activity *a = left;
	const struct activity *b = right;

	if (a->kind != b->kind)
		return a->kind > b->kind ? -1 : 1;
	return (a->thread->last_time < b->thread->last_time) -
	       (a->thread->last_time > b->thread->last_time);
}

static GArray *list_activities(const struct scene *scene)
{
	const GPtrArray *threads = scene->process->threads;
	GArray *activities = g_array_new(false, false, sizeof(struct activity));

	for (unsigned i = 0; i < threads->len; i++) {
		const struct thread *thread = g_ptr_array_index(threads, i);
		const struct watch *watch = scene_watch(scene, thread);

		/* LTTng's own thread makes state dumps, and nothing else. */
		if (watch->trail.count) {
			const struct activity activity = watch_activity(watch, thread);

			g_array_append_val(activities, activity);
		}
	}
	g_array_sort(activities, compare_activities);
	return activities;
}

static void end_process(void *self, struct process *process, struct report *report)
{
	struct scene *scene = scene_of(self, process);

	scene->process = process;
	scene->slot = *(const struct slot *)self;
	scene->activities = list_activities(scene);
	verdict_report(scene, report);
	tables_report(scene, report);
	g_array_unref(scene->activities);
	sources_clear(&scene->sources);
}

const struct analysis postmortem_analysis = {
	.name = "postmortem",
	.create = create,
	.destroy = g_free,
	.slot_sizes = {.process = sizeof(struct scene), .thread = sizeof(struct watch)},
	.on = {[EVENT_device_init_begin] = on_stage,
	       [EVENT_device_init_end] = on_stage,
	       [EVENT_globals_init_begin] = on_stage,
	       [EVENT_globals_init_end] = on_stage,
	       [EVENT_constructors_begin] = on_stage,
	       [EVENT_constructors_end] = on_stage,
	       [EVENT_destructors_begin] = on_stage,
	       [EVENT_destructors_end] = on_stage,
	       [EVENT_init_wait_begin] = on_stage,
	       [EVENT_init_wait_end] = on_stage,
	       [EVENT_unit] = on_unit,
	       [EVENT_construct_begin] = on_construct,
	       [EVENT_error] = on_error},
	.on_any = on_any,
	.process_end = end_process,
};
