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
		.is_in_part = step->process->run->is_in_part,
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
	construct->has_device_times = false;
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
	if (copy->is_in_part)
		count_traffic(&step->process->totals, event);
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
	step->process->totals.launches += launch->is_in_part;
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
	step->construct->has_device_times = true;
}

#define SAMPLED_OPERATIONS 32

/* The latest construct of a site that the device timed. */
struct timed_site {
	const struct site *site;
	size_t count;
	uint64_t busy, idle; /* Of the time from its first operation to the end of its wait. */
	uint64_t durations[SAMPLED_OPERATIONS];
};

static void remember_times(struct timed_site *sample, const struct construct *construct,
			   uint64_t span)
{
	sample->count = construct->queued_count;
	sample->busy = 0;
	for (size_t i = 0; i < sample->count; i++) {
		sample->busy = add_capped(sample->busy, construct->queued[i].duration);
		sample->durations[i % SAMPLED_OPERATIONS] = construct->queued[i].duration;
	}
	sample->idle = span - MIN(span, sample->busy);
}

/* The sample's idle time includes its own timing, so it must not make a short kernel vanish. */
static void estimate_from_sample(const struct timed_site *sample, struct construct *construct,
				 uint64_t span)
{
	const uint64_t busy = MAX(span - MIN(span, sample->idle), MIN(span, sample->busy));
	uint64_t start = construct->queued->issued + (span - busy) / 2;

	for (size_t i = 0; i < construct->queued_count; i++) {
		struct operation *operation = &construct->queued[i];

		operation->start = start;
		operation->duration =
			(uint64_t)((unsigned __int128)busy * sample->durations[i] / sample->busy);
		start += operation->duration;
	}
}

/* Each lasts until the next is issued, but the kernel takes the wait too. */
static void estimate_from_host(struct construct *construct, uint64_t wait_begin, uint64_t wait_end)
{
	struct operation *const end = construct->queued + construct->queued_count,
				*awaited = end - 1;
	uint64_t start = construct->queued->issued;

	for (struct operation *operation = construct->queued; operation < end; operation++) {
		const uint64_t next = operation + 1 < end ? operation[1].issued : wait_begin;

		operation->duration = next - MIN(next, operation->issued);
		if (operation->kind == OPERATION_KERNEL)
			awaited = operation;
	}
	awaited->duration += wait_end - wait_begin;
	for (struct operation *operation = construct->queued; operation < end; operation++) {
		operation->start = start;
		start += operation->duration;
	}
}

static void time_queue(const struct step *step)
{
	struct construct *construct = step->construct;
	const struct operation *wait = &step->thread->wait;
	const uint64_t span = step->time - construct->queued->issued;
	struct timed_site *sample =
		TALLY_GET(&step->process->timed_sites, struct timed_site, &construct->site->bare);

	if (construct->has_device_times) {
		remember_times(sample, construct, span);
		return;
	}
	if (sample->busy && sample->count == construct->queued_count &&
	    sample->count <= SAMPLED_OPERATIONS)
		estimate_from_sample(sample, construct, span);
	else
		estimate_from_host(construct, wait->kind ? wait->issued : step->time, step->time);
	for (size_t i = 0; i < construct->queued_count; i++)
		construct->queued[i].is_estimate = true;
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
		if (event->wait_end.kind == WAIT_queue && step->construct->queued_count) {
			time_queue(step);
			queue_finish(step->construct);
		}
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
