#include "src/runtime/mapping/construct.h"

#include <inttypes.h>

#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/mapping/staged_copy.h"

#define FIRST_TIMED 4
/* A prime, so that the sample meets each turn of a program's own cycle. */
#define TIMED_PERIOD 67

bool construct_end(struct construct *construct)
{
	if (construct->queue) {
		construct_wait(construct);
		construct->device->ops->release_queue(construct->device->handle, construct->queue);
	}
	construct->item = NULL;
	EMIT(construct_end, .outcome = construct->outcome);
	construct->thread->construct = construct->outer;
	return construct->outcome == OUTCOME_done;
}

/* A device's own timing costs several calls of its driver for each operation. */
static bool is_timed(struct construct *construct)
{
	if (!LISTENING(device_time))
		return false;

	const struct site *site = site_bare(construct_site(construct));

	if (settings.times_all || !site->id)
		return true;

	const unsigned count = load_relaxed(&site->queue_count);

	store_relaxed(&((struct site *)site)->queue_count, count + 1);
	return count < FIRST_TIMED || count % TIMED_PERIOD == 0;
}

struct offtrace_queue *construct_queue(struct construct *construct)
{
	const struct device *device = construct->device;
	struct offtrace_error error;

	if (!device->ops->acquire_queue)
		return NULL;
	if (!construct->queue &&
	    !device->ops->acquire_queue(device->handle, is_timed(construct), &construct->queue,
					error_clear(&error))) {
		construct->queue = NULL;
		construct_fail(construct, "get a queue", &error);
	}
	construct->is_queue_busy = construct->queue;
	return construct->queue;
}

static void announce_times(const struct construct *construct, const struct offtrace_timing *timings,
			   size_t count)
{
	if (construct->is_in_pieces && count) {
		EMIT(device_time,
		     .duration = timings[count - 1].start + timings[count - 1].duration);
		return;
	}
	for (size_t i = 0; i < count; i++)
		EMIT(device_time, .operation = (uint32_t)i, .is_launch = timings[i].is_launch,
		     .start = timings[i].start, .duration = timings[i].duration);
}

void construct_wait(struct construct *construct)
{
	const struct device *device = construct->device;
	const struct offtrace_timing *timings = NULL;
	struct offtrace_error error;
	size_t count = 0;

	if (!construct->is_queue_busy)
		return;
	construct->is_queue_busy = false;
	construct->item = NULL;
	EMIT(wait_begin, .kind = WAIT_queue);
	if (!device->ops->wait(device->handle, construct->queue, &timings, &count,
			       error_clear(&error))) {
		construct_fail(construct,
			       construct->kernel ? "finish the region" : "finish the copies",
			       &error);
		count = 0;
	}
	announce_times(construct, timings, count);
	staging_finish_all(construct);
	EMIT(wait_end, .kind = WAIT_queue);
}

void item_describe(struct text *text, const struct item *item)
{
	const char *name = site_of_variable(item->name)->name;

	text_add(text, "%s (%" PRId64 " bytes at 0x%" PRIxPTR ")",
		 *name ? name : "a section that -g would name", (int64_t)item->size, item->begin);
}

void construct_fail(struct construct *construct, const char *action,
		    const struct offtrace_error *error)
{
	const enum error_kind kind = error->out_of_memory ? ERROR_out_of_memory : ERROR_driver;
	struct event_error fields =
		FAILURE(error->shut_down ? ERROR_shut_down : kind, .call = error->call,
			.entry = construct->kernel ? construct->kernel->id : 0);
	struct text message = TEXT_ON_STACK(1024);

	construct->outcome = OUTCOME_failed;
	if (!construct_is_directive(construct))
		text_add(&message, "%s: ", ENUM_LABEL(construct_kind, construct->kind));
	text_add(&message, "cannot %s on device %d", action, construct->device_number);
	if (construct->item) {
		text_add(&message, " for ");
		item_describe(&message, construct->item);
		fields.variable = site_of_variable(construct->item->name)->id;
		fields.host = construct->item->begin;
		fields.size = construct->item->size;
	}
	if (construct_is_directive(construct) || error->shut_down)
		failure_abort(fields, "%s: %s", message.bytes, error->message);
	failure_report(fields, "%s: %s", message.bytes, error->message);
}
