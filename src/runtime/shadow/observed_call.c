#include "src/runtime/shadow/observed_call.h"

#include <errno.h>

#include "src/runtime/abi/bad_addresses.h"
#include "src/runtime/abi/data_regions.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/shadow/deviation_log.h"
#include "src/runtime/shadow/deviations.h"
#include "src/runtime/shadow/failures.h"
#include "src/runtime/shadow/following.h"
#include "src/runtime/shadow/host_pointers.h"
#include "src/runtime/shadow/null_device.h"
#include "src/runtime/shadow/real_copies.h"
#include "src/runtime/shadow/real_runtime.h"

THREAD_LOCAL struct observed_call *current_call;

static void dump(enum state_cause cause)
{
	real_runtime_dump();
	registry_lock();
	deviation_log_dump(cause);
	registry_unlock();
}

static bool tells(enum event_type type)
{
	static const bool is_made_up[EVENT_TYPE_COUNT] = {
		[EVENT_device_init_begin] = true, [EVENT_device_init_end] = true,
		[EVENT_globals_pending] = true,	  [EVENT_globals_init_begin] = true,
		[EVENT_globals_init_end] = true,  [EVENT_init_wait_begin] = true,
		[EVENT_init_wait_end] = true,	  [EVENT_constructors_begin] = true,
		[EVENT_constructors_end] = true,  [EVENT_destructors_begin] = true,
		[EVENT_destructors_end] = true,
	};

	return !is_made_up[type];
}

const struct shadow_hooks *const shadow = &(const struct shadow_hooks){
	.escape = failures_escape,
	.place = follow_place,
	.lets_go = follow_lets_go,
	.expect_copy = real_copies_expect,
	.expect_pointer = real_copies_expect_pointer,
	.tells = tells,
	.dump = dump,
};

static enum stage first_stage(enum construct_kind kind)
{
	if (kind == CONSTRUCT_target || kind == CONSTRUCT_enter_data)
		return STAGE_ENTER;
	if (kind == CONSTRUCT_exit_data)
		return STAGE_EXIT;
	return kind == CONSTRUCT_update ? STAGE_UPDATE : STAGE_ROUTINE;
}

struct beginning {
	struct observed_call *call;
	int64_t device;
};

static int64_t choose_device(struct observed_call *call, int64_t device)
{
	const struct construct *construct = &call->construct;
	const bool is_in_pair =
		construct->kind == CONSTRUCT_enter_data || construct->kind == CONSTRUCT_exit_data;

	if (device != DEFAULT_DEVICE || !construct_is_directive(construct))
		return device;
	if (!is_in_pair || construct->nowait)
		return libomp_default_device();
	device = data_regions_device(construct, &call->list);
	call->has_other_device =
		construct->kind == CONSTRUCT_exit_data && device != libomp_default_device();
	return device;
}

static void begin_construct(void *argument)
{
	const struct beginning *beginning = argument;
	struct observed_call *call = beginning->call;
	struct construct *construct = &call->construct;
	const int64_t device = choose_device(call, beginning->device);

	null_devices_reach(device);
	if (!construct_begin(construct, device))
		return;
	if (call->store)
		items_collect(call->store, construct, &call->list);
	call->stage = first_stage(construct->kind);
	if (construct->kernel && load_relaxed(&block_records_exist) && LISTENING(bad_address))
		bad_addresses_in_arguments(construct);
}

static void begin_exit(struct observed_call *call)
{
	call->stage = STAGE_EXIT;
	call->cursor = (call->construct.item_count ?: 1) - 1;
	deviations_begin_stage(call);
	host_pointers_remember(call);
}

void call_begin(struct observed_call *call, int64_t device, struct call_room *room,
		const struct map_list *list)
{
	const int program_errno = errno;
	const enum observed_limit limit = load_relaxed(&real_runtime_silence);

	call->outer = current_call;
	call->stage = STAGE_IDLE;
	if (room) {
		call->store = &room->items;
		call->ledger = ledger_in(&room->ledger);
	}
	call->list = list ? *list : (struct map_list){0};
	call->is_heard = limit == LIMIT_none;
	current_call = call;
	real_runtime_admit(limit);
	if (!failures_guard(begin_construct, &(struct beginning){call, device}, &call->failure))
		call->construct.outcome = OUTCOME_failed;
	if (call->stage == STAGE_EXIT) {
		begin_exit(call);
		follow_bind_items(call);
	} else if (call->stage < STAGE_ROUTINE) {
		deviations_begin_stage(call);
	}
	if (call->stage == STAGE_UPDATE)
		host_pointers_remember(call);
	/* No callback will say when the kernel starts. */
	if (!call->is_heard && call->stage == STAGE_ENTER &&
	    call->construct.kind == CONSTRUCT_target)
		call_launch(call);
	errno = program_errno;
}

void call_launch(struct observed_call *call)
{
	const struct entry *kernel = call->construct.kernel;

	follow_rest_of_entry(call);
	deviations_end_stage(call);
	call->stage = STAGE_KERNEL;
	call->has_launched = call->is_heard || !call->failure.message;
	if (call->has_launched)
		EMIT(launch_begin, .kernel = kernel ? kernel->id : 0);
}

void call_leave_kernel(struct observed_call *call)
{
	if (call->has_launched)
		EMIT(launch_end);
	call->is_queue_busy = true;
	begin_exit(call);
}

/* The callbacks tell when an operation is queued, and not when the runtime begins to wait. */
void call_note_wait(struct observed_call *call)
{
	if (call->is_queue_busy && call->construct.device &&
	    !call->construct.device->plugin->is_host) {
		EMIT(wait_begin, .kind = WAIT_queue);
		EMIT(wait_end, .kind = WAIT_queue);
	}
	call->is_queue_busy = false;
}

/* The region has run, though no callback has said so. */
static void launch_unheard(struct observed_call *call)
{
	real_runtime_admit(LIMIT_connection_lost);
	call->is_heard = false;
	call_launch(call);
}

static void end_region(struct observed_call *call, enum outcome outcome)
{
	if (call->stage == STAGE_ENTER && outcome == OUTCOME_done)
		launch_unheard(call);
	if (call->stage == STAGE_KERNEL)
		call_leave_kernel(call);
	if (outcome == OUTCOME_done || call->stage == STAGE_IDLE)
		return;
	call->construct.outcome = outcome;
	construct_announce_fallback(&call->construct);
	/* It has given up half way. What it has mapped by then stays. */
	if (call->stage == STAGE_ENTER) {
		call->is_heard = false;
		call->stage = STAGE_IDLE;
	}
}

static void end_stage(struct observed_call *call)
{
	if (call->stage == STAGE_ENTER)
		follow_rest_of_entry(call);
	else if (call->stage == STAGE_EXIT)
		follow_exit(call);
	else if (call->stage == STAGE_UPDATE)
		follow_update(call);
	host_pointers_check(call);
	deviations_end_stage(call);
}

void call_end(struct observed_call *call, enum outcome outcome)
{
	struct construct *construct = &call->construct;
	const int program_errno = errno;

	if (construct->kind == CONSTRUCT_target)
		end_region(call, outcome);
	else if (outcome != OUTCOME_done)
		construct->outcome = outcome;
	call_note_wait(call);
	end_stage(call);
	failures_record_survived(&call->failure);
	construct_end(construct);
	if (construct->items)
		items_free(call->store);
	spans_free(&call->privates);
	current_call = call->outer;
	errno = program_errno;
}
