/* Turns the events that begin things into operations with a start and a duration. */
#include "analysis/model/internal.h"

static void operation_begin(struct operation *operation, enum operation_kind kind,
			    const struct step *step)
{
	*operation = (struct operation){
		.kind = kind,
		.thread = step->thread,
		.device = step->construct->device,
		.site = step->construct->site,
		.issued = step->time,
		.start = step->time,
		.mapping = step->mapping ? mapping_ref(step->mapping) : NULL,
		.variable = step->variable,
		.kernel = step->process->unknown_entry,
	};
}

static void operation_drop(struct operation *operation)
{
	if (operation->kind && operation->mapping)
		mapping_unref(operation->mapping);
	operation->kind = OPERATION_NONE;
}

static void operation_finish(struct operation *operation)
{
	if (!operation->kind)
		return;
	/* Another thread has deleted it, and the analyses have cleared their slots. */
	if (operation->mapping && operation->mapping->has_ended)
		g_clear_pointer(&operation->mapping, mapping_unref);
	NOTIFY(operation->thread->process->run, operation, operation);
	operation_drop(operation);
}

static void operation_finish_at(struct operation *operation, uint64_t time)
{
	operation->duration = time - MIN(time, operation->start);
	operation_finish(operation);
}

static struct operation *queue_add(struct construct *construct)
{
	if (construct->queued_count == construct->queued_capacity) {
		construct->queued_capacity = 2 * construct->queued_capacity + 4;
		construct->queued =
			g_renew(struct operation, construct->queued, construct->queued_capacity);
	}
	return &construct->queued[construct->queued_count++];
}

static void queue_finish(struct construct *construct)
{
	for (size_t i = 0; i < construct->queued_count; i++)
		operation_finish(&construct->queued[i]);
	construct->queued_count = 0;
}

static bool is_queueing(const struct construct *construct)
{
	return construct->is_open && construct->device->is_asynchronous;
}

static void count_traffic(struct totals *totals, const struct event_transfer *event)
{
	struct traffic *traffic =
		event->direction == DIRECTION_to_device ? &totals->to_device : &totals->from_device;

	if (event->cause == CAUSE_pointer || event->direction == DIRECTION_between_devices)
		return;
	traffic->count++;
	traffic->bytes = add_capped(traffic->bytes, event->size);
}

static void take_transfer(const struct step *step, const struct event_transfer *event)
{
	struct operation *copy =
		is_queueing(step->construct) ? queue_add(step->construct) : &step->thread->copy;

	operation_begin(copy, OPERATION_COPY, step);
	copy->size = event->size;
	copy->host = event->host;
	copy->device_address = event->device_address;
	copy->direction = event->direction;
	copy->cause = event->cause;
	count_traffic(&step->process->run->totals, event);
}

void operations_finish_copy(const struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;
	const enum event_type type = event->header.type;
	struct operation *copy = &step->thread->copy;
	uint64_t end = step->time;

	if (type == EVENT_transfer_hash)
		end = MIN(end, add_capped(copy->start, event->transfer_hash.copy_time));
	else if (type == EVENT_memory_allocate || type == EVENT_memory_free)
		end -= MIN(end, event->memory_free.duration);
	operation_finish_at(copy, end);
}

static void take_launch_begin(const struct step *step, const struct event_launch_begin *event)
{
	struct construct *construct = step->construct;
	struct operation *launch = &construct->launch;

	operation_finish(launch);
	operation_begin(launch, OPERATION_KERNEL, step);
	launch->kernel = process_entry(step->process, event->kernel);
	launch->teams = event->teams;
	launch->threads = event->threads;
	if (launch->kernel->kind != ENTRY_kernel)
		return;
	construct->has_launched = true;
	step->process->run->totals.launches++;
}

static void take_launch_end(const struct step *step)
{
	struct operation *launch = &step->construct->launch;

	if (launch->kind && is_queueing(step->construct)) {
		*queue_add(step->construct) = *launch;
		launch->kind = OPERATION_NONE;
	} else {
		operation_finish_at(launch, step->time);
	}
}

static void take_memory(const struct step *step, enum operation_kind kind)
{
	/* memory_allocate has the same fields. */
	const struct event_memory_free *event = EVENT_AS(memory_free, step->event);
	struct operation operation;

	operation_begin(&operation, kind, step);
	operation.device = process_device(step->process, event->device);
	operation.start = step->time - MIN(step->time, event->duration);
	operation.size = event->size;
	operation.device_address = event->address;
	operation.memory_kind = event->kind;
	operation.purpose = event->purpose;
	operation_finish_at(&operation, step->time);
}

static void take_wait_begin(const struct step *step, const struct event_wait_begin *event)
{
	struct operation *wait = &step->thread->wait;

	operation_finish(wait);
	operation_begin(wait, OPERATION_WAIT, step);
	wait->wait_kind = event->kind;
	wait->holder = event->holder;
}

/* Where copies were not recorded, the kernel is all that is queued, whatever its number. */
static struct operation *find_queued(const struct step *step, const struct event_device_time *event)
{
	const struct construct *construct = step->construct;
	const size_t index = step->process->level == LEVEL_ARGUMENT ? event->operation : 0;
	const enum operation_kind kind = event->is_launch ? OPERATION_KERNEL : OPERATION_COPY;

	if (index < construct->queued_count && construct->queued[index].kind == kind)
		return &construct->queued[index];
	return NULL;
}

static void take_device_time(const struct step *step, const struct event_device_time *event)
{
	struct operation *operation = find_queued(step, event);

	if (!operation)
		return;
	operation->start = add_capped(step->construct->queued[0].issued, event->start);
	operation->duration = event->duration;
}

void operations_take_event(const struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;

	switch (event->header.type) {
	case EVENT_transfer:
		take_transfer(step, &event->transfer);
		break;
	case EVENT_launch_begin:
		take_launch_begin(step, &event->launch_begin);
		break;
	case EVENT_launch_end:
		take_launch_end(step);
		break;
	case EVENT_memory_allocate:
		take_memory(step, OPERATION_ALLOCATE);
		break;
	case EVENT_memory_free:
		take_memory(step, OPERATION_FREE);
		break;
	case EVENT_wait_begin:
		take_wait_begin(step, &event->wait_begin);
		break;
	case EVENT_wait_end:
		if (event->wait_end.kind == WAIT_queue)
			queue_finish(step->construct);
		operation_finish_at(&step->thread->wait, step->time);
		break;
	case EVENT_device_time:
		take_device_time(step, &event->device_time);
		break;
	default:
		break;
	}
}

void operations_abandon(struct thread *thread)
{
	queue_finish(thread->construct);
	operation_finish(&thread->construct->launch);
	operation_finish(&thread->wait);
}

void operations_drop(struct thread *thread, struct construct *construct)
{
	for (size_t i = 0; i < construct->queued_count; i++)
		operation_drop(&construct->queued[i]);
	construct->queued_count = 0;
	operation_drop(&construct->launch);
	operation_drop(&thread->copy);
	operation_drop(&thread->wait);
}
