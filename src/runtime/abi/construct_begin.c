/* Finds the device of a construct, and has it made ready. */
#include <inttypes.h>

#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/base/pointer_map.h"
#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/base/stacks.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/observers/crash.h"
#include "src/runtime/registry/plugins.h"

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

void construct_announce_fallback(struct construct *construct)
{
	static struct pointer_map announced;
	const struct site *site = site_bare(construct_site(construct));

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
	construct_announce_fallback(construct);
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

	if (device && !device_is_ready(device)) {
		/* As late as this, since MPI libraries install no handler where they find one. */
		crash_watch();
		modules_catch_up(device);
	}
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

#define KIND(name) (1U << CONSTRUCT_##name)
/* A state dump names these as the makers of its mappings, even where no construct is recorded. */
#define MAKING_KINDS (KIND(enter_data) | KIND(omp_target_associate_ptr))
#define KINDS_WITH_CALLERS \
	(MAKING_KINDS | KIND(exit_data) | KIND(update) | KIND(omp_target_alloc) | \
	 KIND(omp_target_free) | KIND(omp_target_memcpy) | KIND(omp_target_memcpy_rect) | \
	 KIND(omp_target_memset) | KIND(omp_target_disassociate_ptr))

/*
 * A nowait construct runs in a task, and a nested one in a kernel: neither stack is the caller's.
 */
static inline bool records_callers(const struct construct *construct)
{
	const unsigned kind = 1U << construct->kind;

	return (kind & KINDS_WITH_CALLERS) &&
	       (RECORDING(construct_begin) ||
		((kind & MAKING_KINDS) && RECORDING(mapping_state))) &&
	       !construct->nowait && !construct->outer && settings.stacks;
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
	if (records_callers(construct))
		construct->site = stack_site(thread, construct->origin);
	EMIT(construct_begin, .kind = construct->kind, .where = construct_site(construct)->where,
	     .device = construct->device_number, .site = construct_site(construct)->id,
	     .kernel = construct->kernel ? construct->kernel->id : 0, .nowait = construct->nowait,
	     .serial = thread->serial);
	if (unlikely(!device || !device_is_ready(device)))
		return find_device(construct, device_number);
	construct->device = device;
	return true;
}
