#include "src/runtime/shadow/deviations.h"

#include "src/runtime/mapping/map.h"
#include "src/runtime/shadow/deviation_log.h"
#include "src/runtime/shadow/null_device.h"
#include "src/runtime/shadow/real_runtime.h"

/* The low half of `stages` counts those under way, and the high half all that have begun. */
#define ONE_BEGUN (UINT64_C(1) << 32)
#define NOT_ALONE 1

static _Atomic uint64_t stages;

static bool is_named(const char *name)
{
	return *site_of_variable(name)->name;
}

/* A mapper's components go by their clause, and the span of a struct's members by the first. */
static const char *name_of(const struct observed_call *call, const struct item *item)
{
	const struct item *items = call->construct.items, *end = items + call->construct.item_count;

	if (!(item->type & MAP_COMPONENT))
		return !is_named(item->name) && items && item + 1 < end &&
				       (item[1].type & MAP_MEMBER)
			       ? item[1].name
			       : item->name;
	if (call->list.names && is_named(call->list.names[item->argument]))
		return call->list.names[item->argument];
	for (const struct item *each = items; each < end; each++) {
		if (each->argument == item->argument && is_named(each->name))
			return each->name;
	}
	return item->name;
}

static struct event_deviation event_of(struct observed_call *call, const struct span *span,
				       uint64_t bytes)
{
	struct construct *construct = &call->construct;

	return (struct event_deviation){
		.header = {.type = EVENT_deviation, .pid = construct->thread->pid},
		.kind = span->deviation,
		.site = site_bare(construct_site(construct))->id,
		.variable = site_of_variable(name_of(call, span->item))->id,
		.device = construct->device_number,
		.mapping = span->mapping,
		.construct = construct->kind,
		.type = span->item->type,
		.mapping_kind = span->mapping_kind,
		.direction =
			span->direction == POINTER_WRITE ? DIRECTION_to_device : span->direction,
		.size = bytes,
	};
}

void deviations_record(struct observed_call *call, const struct span *deviation, uint64_t bytes)
{
	const struct event_deviation event = event_of(call, deviation, bytes);

	registry_lock();
	deviation_log_add(&event, call->construct.token);
	registry_unlock();
}

struct span deviation_about(enum deviation_kind kind, const struct item *item,
			    const struct mapping *mapping)
{
	return (struct span){.size = mapping ? mapping->end - mapping->begin : item->size,
			     .deviation = kind,
			     .mapping_kind = mapping ? mapping->kind : MAPPING_clause,
			     .mapping = mapping ? mapping->id : 0,
			     .item = item};
}

void deviations_suspect(struct observed_call *call, enum deviation_kind kind,
			const struct item *item, const struct mapping *mapping)
{
	if (!mapping || !mapping->is_excused)
		spans_add(&call->suspected, deviation_about(kind, item, mapping));
}

void deviations_begin_stage(struct observed_call *call)
{
	if (!call->construct.item_count)
		return;

	const uint64_t now = atomic_fetch_add(&stages, ONE_BEGUN + 1) + ONE_BEGUN + 1;

	call->turn = (uint32_t)now == 1 ? now : NOT_ALONE;
}

/*
 * A mapper's miscounted struct, or a global that the runtime does not know, would go on deviating.
 */
static void excuse_lasting_cause(const struct span *span)
{
	const bool is_lasting =
		(span->item->type & MAP_COMPONENT) || span->mapping_kind == MAPPING_global;
	struct mapping *mapping = is_lasting && !(span->item->type & MAP_STRIDED)
					  ? item_lock_mapping(span->item)
					  : NULL;

	if (mapping) {
		mapping->is_excused = true;
		lock_release(&mapping->lock);
	}
}

/* Where two threads' stages meet, the shadow may have counted in another order than the runtime. */
static void judge(const struct span *span, uint64_t bytes, void *context)
{
	struct observed_call *call = context;

	if (!call->is_heard)
		return;
	if (!null_device_is_described(call->construct.device_number))
		real_runtime_admit(LIMIT_connection_lost);
	else if (call->turn == NOT_ALONE)
		real_runtime_admit(LIMIT_concurrent);
	else
		deviations_record(call, span, bytes);
	if (call->turn != NOT_ALONE)
		excuse_lasting_cause(span);
}

void deviations_await_free(struct observed_call *call, const struct item *item,
			   const struct mapping *mapping)
{
	struct span deviation = deviation_about(DEVIATION_not_freed, item, mapping);

	deviation.awaited_block = mapping->device_begin - mapping->padding;
	spans_add(&call->suspected, deviation);
}

static void add_late_free(struct observed_call *call, const struct span *deviation)
{
	const struct event_deviation event = event_of(call, deviation, deviation->size);

	registry_lock();
	deviation_log_await_free(deviation->awaited_block, &event);
	registry_unlock();
}

void deviations_end_stage(struct observed_call *call)
{
	if (call->turn && atomic_fetch_sub(&stages, 1) != call->turn)
		call->turn = NOT_ALONE;
	for (size_t i = 0; i < call->suspected.count; i++) {
		const struct span *deviation = &call->suspected.list[i];

		if (deviation->awaited_block)
			add_late_free(call, deviation);
		else
			judge(deviation, deviation->size, call);
	}
	spans_free(&call->suspected);
	ledger_settle(&call->ledger, judge, call);
	call->turn = 0;
}

void deviations_take_late_free(uintptr_t block)
{
	if (!deviation_log_awaits_frees())
		return;
	registry_lock();
	deviation_log_take_free(block);
	registry_unlock();
}
