#include "src/runtime/construct.h"

#include <inttypes.h>

#include "src/runtime/failure.h"
#include "src/runtime/libomp.h"
#include "src/runtime/module.h"
#include "src/runtime/pointer_map.h"
#include "src/runtime/process.h"
#include "src/runtime/transfer.h"

/* A directive's -1 is the default device; omp_initial_device, which is also -1, is the host. */
#define INITIAL_DEVICE (-1)

static bool has_usable_image(const struct library *library)
{
	for (size_t i = 0; i < library->image_count; i++) {
		if (!image_refusal(&library->images[i]))
			return true;
	}
	return false;
}

static void announce_fallback(struct construct *construct)
{
	static struct pointer_map announced;
	const struct site *site = construct_site(construct);

	if (!LISTENING(fallback) || pointer_map_get(&announced, (uintptr_t)site))
		return;
	registry_lock();
	pointer_map_put(&announced, (uintptr_t)site, &announced);
	registry_unlock();
	EMIT(fallback, .device = construct->device_number, .site = site->id,
	     .kernel = construct->kernel ? construct->kernel->id : 0,
	     .outcome = construct->outcome);
}

static void fall_back(struct construct *construct)
{
	const struct entry *kernel = construct->kernel;
	struct text reasons = TEXT_ON_STACK(1536);

	construct->outcome =
		kernel && !has_usable_image(kernel->library) ? OUTCOME_no_image : OUTCOME_no_device;
	announce_fallback(construct);
	if (libomp_offload_policy() != OFFLOAD_MANDATORY)
		return;
	devices_explain_refusals(&reasons, NULL);
	failure_abort(FAILURE(ERROR_no_device),
		      "OMP_TARGET_OFFLOAD is mandatory, but no device is available%s",
		      reasons.bytes);
}

static void refuse_number(struct construct *construct, int64_t number, int32_t count)
{
	struct text message = TEXT_ON_STACK(256);

	text_add(&message, "there is no device %" PRId64 ": ", number);
	if (count)
		text_add(&message, "the devices are 0 to %d, and ", count - 1);
	text_add(&message, "the host is %d", count);
	if (construct_is_directive(construct))
		failure_abort(FAILURE(ERROR_bad_device),
			      "%s; check the device clause and OMP_DEFAULT_DEVICE", message.bytes);
	failure_report(FAILURE(ERROR_bad_device), "%s: %s",
		       ENUM_LABEL(construct_kind, construct->kind), message.bytes);
	construct->outcome = OUTCOME_failed;
}

struct device *construct_other_device(struct construct *construct, int64_t device_number)
{
	const int32_t count = devices_count();
	struct device *device = device_by_number(device_number);

	if (device && !device_is_ready(device))
		modules_catch_up(device);
	if (!device && device_number != count && device_number != INITIAL_DEVICE)
		refuse_number(construct, device_number, count);
	return device;
}

static COLD bool find_device(struct construct *construct, int64_t number)
{
	if (construct_is_directive(construct) && libomp_offload_policy() == OFFLOAD_DISABLED)
		construct->outcome = OUTCOME_disabled;
	else if (construct_is_directive(construct) && !devices_count())
		fall_back(construct);
	else
		construct->device = construct_other_device(construct, number);
	if (!construct->device && construct->outcome == OUTCOME_done)
		construct->outcome = OUTCOME_host_requested;
	return construct->device;
}

bool construct_begin(struct construct *construct, int64_t device_number)
{
	process_start();
	if (device_number == DEFAULT_DEVICE && construct_is_directive(construct))
		device_number = libomp_default_device();

	struct thread *thread = thread_self();
	struct device *device = device_by_number(device_number);

	construct->thread = thread;
	construct->outer = thread->construct;
	construct->token = ++thread->token;
	construct->device_number = (int32_t)device_number;
	thread->construct = construct;
	thread->serial++;
	EMIT(construct_begin, .kind = construct->kind, .where = construct_site(construct)->where,
	     .device = construct->device_number, .site = construct_site(construct)->id,
	     .kernel = construct->kernel ? construct->kernel->id : 0, .nowait = construct->nowait,
	     .serial = thread->serial);
	if (unlikely(!device || !device_is_ready(device)))
		return find_device(construct, device_number);
	construct->device = device;
	return true;
}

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

struct offtrace_queue *construct_queue(struct construct *construct)
{
	const struct device *device = construct->device;
	struct offtrace_error error;

	if (!device->ops->acquire_queue)
		return NULL;
	if (!construct->queue &&
	    !device->ops->acquire_queue(device->handle, LISTENING(device_time), &construct->queue,
					error_clear(&error))) {
		construct->queue = NULL;
		construct_fail(construct, "get a queue", &error);
	}
	construct->is_queue_busy = construct->queue;
	return construct->queue;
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
	for (size_t i = 0; i < count; i++)
		EMIT(device_time, .operation = (uint32_t)i, .is_launch = timings[i].is_launch,
		     .start = timings[i].start, .duration = timings[i].duration);
	transfers_finish(construct);
	EMIT(wait_end, .kind = WAIT_queue);
}

void item_describe(struct text *text, const struct item *item)
{
	const char *name = site_of_variable(item->name)->name;

	text_add(text, "%s (%" PRId64 " bytes at 0x%" PRIxPTR ")",
		 *name ? name : "a section that -g would name", (int64_t)item->size, item->begin);
}

static enum error_kind error_kind_of(const struct offtrace_error *error)
{
	if (error->shut_down)
		return ERROR_shut_down;
	return error->out_of_memory ? ERROR_out_of_memory : ERROR_driver;
}

void construct_fail(struct construct *construct, const char *action,
		    const struct offtrace_error *error)
{
	struct event_error facts = FAILURE(error_kind_of(error), .call = error->call,
					   .entry = construct->kernel ? construct->kernel->id : 0);
	struct text message = TEXT_ON_STACK(1024);

	construct->outcome = OUTCOME_failed;
	if (!construct_is_directive(construct))
		text_add(&message, "%s: ", ENUM_LABEL(construct_kind, construct->kind));
	text_add(&message, "cannot %s on device %d", action, construct->device_number);
	if (construct->item) {
		text_add(&message, " for ");
		item_describe(&message, construct->item);
		facts.variable = site_of_variable(construct->item->name)->id;
		facts.host = construct->item->begin;
		facts.size = construct->item->size;
	}
	if (construct_is_directive(construct) || error->shut_down)
		failure_abort(facts, "%s: %s", message.bytes, error->message);
	failure_report(facts, "%s: %s", message.bytes, error->message);
}
