#include "analysis/checks/postmortem/activity.h"

#include "analysis/util/words.h"

void thread_log_take_step(struct thread_log *thread_log, const struct step *step)
{
	const uint64_t previous = step->thread->previous_time;

	trail_add(&thread_log->trail, step);
	if (previous && step->time - previous > thread_log->longest_pause)
		thread_log->longest_pause = step->time - previous;
	if (step->event->type == EVENT_construct_begin)
		thread_log->last_site = step->construct->site;
	/* Start-up says nothing of the program's own pace. */
	if (step->event->type == EVENT_globals_init_end || step->event->type == EVENT_init_wait_end)
		thread_log->longest_pause = 0;
}

static struct stage stage_of_step(const struct step *step, enum stage_kind kind)
{
	/* The others have its first field, or its first two. */
	const struct event_init_wait_begin *event = EVENT_AS(init_wait_begin, step->event);

	return (struct stage){step->time, event->device, kind == STAGE_DEVICE ? 0 : event->image,
			      step->event->type == EVENT_init_wait_begin ? event->holder : 0};
}

/* A waiting thread may take an image's initialisation over, and end what another began. */
static void end_stage(struct slot slot, const struct step *step, enum stage_kind kind)
{
	const struct stage ended = stage_of_step(step, kind);
	const GPtrArray *threads = step->process->threads;
	struct stage *stage = &((struct thread_log *)thread_slot(step->thread, slot))->stages[kind];

	for (unsigned i = 0; !stage->since && kind != STAGE_WAIT && i < threads->len; i++) {
		struct stage *other =
			&((struct thread_log *)thread_slot(threads->pdata[i], slot))->stages[kind];

		if (other->device == ended.device && other->image == ended.image)
			stage = other;
	}
	stage->since = 0;
}

void thread_logs_take_stage(struct slot slot, const struct step *step)
{
	static const struct {
		enum event_type begin, end;
	} bounds[STAGE_COUNT] = {
		[STAGE_DEVICE] = {EVENT_device_init_begin, EVENT_device_init_end},
		[STAGE_IMAGE] = {EVENT_globals_init_begin, EVENT_globals_init_end},
		[STAGE_CONSTRUCTORS] = {EVENT_constructors_begin, EVENT_constructors_end},
		[STAGE_DESTRUCTORS] = {EVENT_destructors_begin, EVENT_destructors_end},
		[STAGE_WAIT] = {EVENT_init_wait_begin, EVENT_init_wait_end},
	};
	struct thread_log *thread_log = thread_slot(step->thread, slot);

	for (enum stage_kind kind = 0; kind < STAGE_COUNT && !step->in_dump; kind++) {
		if (step->event->type == bounds[kind].end)
			end_stage(slot, step, kind);
		else if (step->event->type == bounds[kind].begin)
			thread_log->stages[kind] = stage_of_step(step, kind);
	}
}

G_GNUC_PRINTF(4, 5)
static void describe(struct activity *activity, enum activity_kind kind, uint64_t since,
		     const char *format, ...)
{
	g_autofree char *text = FORMAT_ARGUMENTS(format);

	activity->kind = kind;
	activity->since = since;
	activity->text = run_intern(activity->thread->process->run, text);
}

static void describe_stage(struct activity *activity, const struct stage *stage,
			   enum stage_kind kind)
{
	static const char *const doings[] = {
		[STAGE_IMAGE] = "initialising the globals",
		[STAGE_CONSTRUCTORS] = "running the device constructors",
		[STAGE_DESTRUCTORS] = "running the device destructors",
	};
	const char *library = process_image(activity->thread->process, stage->image)->library->name;

	if (kind == STAGE_WAIT && stage->image)
		describe(activity, ACTIVITY_WAIT, stage->since,
			 "waiting for thread %u to initialise the globals of %s on device %d",
			 stage->holder, library, stage->device);
	else if (kind == STAGE_WAIT)
		describe(activity, ACTIVITY_WAIT, stage->since,
			 "waiting for thread %u to start device %d", stage->holder, stage->device);
	else if (kind == STAGE_DEVICE)
		describe(activity, ACTIVITY_INIT, stage->since, "starting device %d",
			 stage->device);
	else
		describe(activity, ACTIVITY_INIT, stage->since, "%s of %s on device %d",
			 doings[kind], library, stage->device);
}

static void describe_operation(struct activity *activity, const struct operation *operation,
			       bool is_queued)
{
	const int32_t device = operation->device->number;

	if (operation->kind == OPERATION_KERNEL) {
		activity->kernel = operation->kernel;
		describe(activity, ACTIVITY_KERNEL, operation->issued, "%s kernel %s on device %d",
			 is_queued ? "waiting for" : "running", operation->kernel->name, device);
		return;
	}
	activity->variable = *operation->variable->name || !operation->mapping
				     ? variable_name(operation->variable)
				     : mapping_name(operation->mapping);
	describe(activity, ACTIVITY_COPY, operation->issued, "%s %s (%s) %s device %d",
		 is_queued ? "waiting for the copy of" : "copying",
		 operation->cause == CAUSE_api ? "memory" : activity->variable,
		 BYTES_TEXT(operation->size),
		 operation->direction == DIRECTION_from_device ? "from" : "to", device);
}

static void describe_mapping_wait(struct activity *activity, const struct operation *wait)
{
	const char *name = wait->mapping ? mapping_name(wait->mapping) : UNNAMED;

	if (wait->holder)
		describe(activity, ACTIVITY_WAIT, wait->issued,
			 "waiting for thread %u to finish copying %s", wait->holder, name);
	else
		describe(activity, ACTIVITY_WAIT, wait->issued,
			 "waiting for other threads to finish copying %s", name);
}

/* The queued kernel, or else the last copy. */
static const struct operation *main_queued(const struct construct *construct)
{
	size_t index = 0;

	while (index + 1 < construct->queued_count &&
	       construct->queued[index].kind != OPERATION_KERNEL)
		index++;
	return &construct->queued[index];
}

static void describe_construct(struct activity *activity, const struct thread *thread)
{
	const struct construct *construct = thread->construct;

	if (thread->copy.kind)
		describe_operation(activity, &thread->copy, false);
	else if (thread->wait.kind && thread->wait.wait_kind == WAIT_mapping)
		describe_mapping_wait(activity, &thread->wait);
	else if (construct->launch.kind)
		describe_operation(activity, &construct->launch, false);
	else if (construct->queued_count)
		describe_operation(activity, main_queued(construct), true);
	else if (construct->is_open)
		describe(activity, ACTIVITY_CONSTRUCT, construct->begin, "in %s on device %d",
			 construct_name(construct->kind), construct->device->number);
	else
		describe(activity, ACTIVITY_NONE, thread->last_time,
			 thread->process->level == LEVEL_LIFECYCLE
				 ? "in a step that was not recorded"
				 : "outside the runtime");
}

struct activity thread_log_activity(const struct thread_log *thread_log,
				    const struct thread *thread)
{
	const struct construct *construct = thread->construct;
	struct activity activity = {
		.thread = thread,
		.construct = construct,
		.site = construct->is_open || !thread_log->last_site ? construct->site
								     : thread_log->last_site,
	};

	for (int kind = STAGE_COUNT - 1; kind >= 0; kind--) {
		if (thread_log->stages[kind].since) {
			describe_stage(&activity, &thread_log->stages[kind], kind);
			return activity;
		}
	}
	describe_construct(&activity, thread);
	return activity;
}
