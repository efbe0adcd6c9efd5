/* The postmortem analysis: follows each process, so that its last moment can be told. */
#include "analysis/checks/postmortem/final_state.h"

static struct final_state *state_of(const struct slot *slot, const struct process *process)
{
	return process_slot(process, *slot);
}

static void on_any(void *self, const struct step *step)
{
	thread_log_take_step(thread_slot(step->thread, *(const struct slot *)self), step);
}

static void on_stage(void *self, const struct step *step)
{
	thread_logs_take_stage(*(const struct slot *)self, step);
}

static void on_error(void *self, const struct step *step)
{
	const struct event_error *event = EVENT_AS(error, step->event);
	struct final_state *state = state_of(self, step->process);
	const bool is_first = !state->error_count++;
	const bool is_first_fatal = event->fatal && !state->fatal_error.message;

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
		state->first_error = failure;
	if (is_first_fatal)
		state->fatal_error = failure;
}

static int compare_activities(gconstpointer left, gconstpointer right)
{
	const struct activity *a = left;
	const struct activity *b = right;

	return COMPARE(b->kind, a->kind) ?: COMPARE(b->thread->last_time, a->thread->last_time);
}

static GArray *list_activities(const struct final_state *state)
{
	const GPtrArray *threads = state->process->threads;
	const struct crash *crash = &state->process->crash;
	GArray *activities = g_array_new(false, false, sizeof(struct activity));

	FOR_EACH(const struct thread, thread, threads) {
		const struct thread_log *thread_log = state_thread_log(state, thread);

		/* LTTng's own thread makes state dumps, and nothing else. */
		if (thread_log->trail.count) {
			struct activity activity = thread_log_activity(thread_log, thread);

			if (thread == crash->thread && crash->construct &&
			    !activity.construct->outer)
				activity.site = crash->construct;

			g_array_append_val(activities, activity);
		}
	}
	g_array_sort(activities, compare_activities);
	return activities;
}

static void end_process(void *self, struct process *process, struct report *report)
{
	struct final_state *state = state_of(self, process);

	state->process = process;
	state->slot = *(const struct slot *)self;
	state->activities = list_activities(state);
	ending_findings_report(state, report);
	ending_tables_report(state, report);
	g_array_unref(state->activities);
}

const struct analysis postmortem_analysis = {
	.name = "postmortem",
	.findings = FINDINGS({"crash", SEVERITY_ERROR}, {"hang", SEVERITY_ERROR}),
	.slot_sizes = {.process = sizeof(struct final_state), .thread = sizeof(struct thread_log)},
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
	       [EVENT_error] = on_error},
	.on_any = on_any,
	.process_end = end_process,
	.conclude = ending_tables_conclude,
};
