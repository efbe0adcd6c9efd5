#include "src/check/pointers/pointer_uses.h"

#include "src/check/base/bytes.h"
#include "src/check/base/sampling.h"
#include "src/check/memory/host_memory.h"
#include "src/check/pointers/kernel_walk.h"
#include "src/check/traps/hazards.h"
#include "src/check/watch/host_reads.h"

#define VERDICT_SLOTS 4096

/* What the latest walk said of one kernel's pointer. Most launches go by that. */
static struct verdict {
	uint64_t key;
	bool is_unused, is_followed;
} verdicts[VERDICT_SLOTS];

static uint64_t key_of(const struct suspect *suspect, uint32_t kernel)
{
	const struct event_host_pointer *event = &suspect->event;
	const struct mirror *global = suspect->is_of_global ? mirror_by_id(event->mapping) : NULL;
	const uint64_t words[] = {kernel,	 event->route,	event->variable,
				  event->offset, suspect->item, global ? global->entry : 0};

	return bytes_hash(words, sizeof(words));
}

static bool recall(struct suspects *suspects, uint32_t kernel)
{
	bool knows_all = true;

	FOR_EACH_SUSPECT(suspect, suspects)
	{
		const uint64_t key = key_of(suspect, kernel);
		const struct verdict *verdict = &verdicts[key % VERDICT_SLOTS];

		knows_all &= verdict->key == key;
		suspect->is_unused = verdict->is_unused;
		suspect->event.use = verdict->is_followed ? POINTER_followed : POINTER_unknown;
	}
	return knows_all;
}

/* Without debug information two pointers have one key, and then the worse verdict must stay. */
static void remember(const struct suspects *suspects, uint32_t kernel)
{
	for (int pass = 0; pass < 2; pass++) {
		FOR_EACH_SUSPECT(suspect, suspects)
		{
			const uint64_t key = key_of(suspect, kernel);

			if (suspect->is_unused != pass)
				verdicts[key % VERDICT_SLOTS] =
					(struct verdict){key, suspect->is_unused,
							 suspect->event.use == POINTER_followed};
		}
	}
}

static bool is_source_of(uintptr_t source, const struct suspect *suspect,
			 const struct offtrace_launch *call)
{
	if (source > call->argument_count)
		return source == suspect->address;
	return suspect->event.route != ROUTE_member &&
	       call->arguments[source - 1] == suspect->value;
}

static bool is_parameter(const struct suspect *suspect, const struct offtrace_launch *call)
{
	for (uintptr_t source = 1; source <= call->argument_count; source++)
		if (is_source_of(source, suspect, call))
			return true;
	return false;
}

/* An address outside all blocks is the base of a section that does not begin at 0. */
static bool may_be_followed_as_word(const struct suspect *member, const struct walk_result *result)
{
	for (size_t index = 0; index < result->holder_count; index++) {
		const uintptr_t holder = result->holders[index];
		const struct layer *layer = layers_first();

		while (layer && !mirror_on_device(layer, range_at(holder, 1)) &&
		       !block_at(layer, holder))
			layer = layer->next;
		if (!layer || range_holds(member->holder, holder))
			return true;
	}
	return result->follows_any_word;
}

static void mark_unused(struct suspects *suspects, const struct walk_result *result,
			const struct offtrace_launch *call)
{
	FOR_EACH_SUSPECT(suspect, suspects)
	{
		const bool is_traced = suspect->event.route == ROUTE_member
					       ? !may_be_followed_as_word(suspect, result)
					       : is_parameter(suspect, call);

		suspect->is_unused = is_traced && !result->is_incomplete;
		suspect->event.use = POINTER_unknown;
	}
}

static void mark_followed(struct suspect *suspect, const struct followed *followed)
{
	suspect->is_unused = false;
	suspect->event.use = POINTER_followed;
	suspect->code = followed->code;
	suspect->callee = followed->callee;
}

static void take_followed(struct suspects *suspects, struct layer *layer,
			  const struct followed *followed, const struct offtrace_launch *call)
{
	struct suspect *found = NULL;

	FOR_EACH_SUSPECT(suspect, suspects)
	if (is_source_of(followed->source, suspect, call))
		mark_followed(found = suspect, followed);
	if (!found && (found = suspects_add_word(suspects, layer, followed->source)))
		mark_followed(found, followed);
}

static void walk(struct suspects *suspects, const struct launch *launch,
		 const struct offtrace_launch *call)
{
	struct stand_in stand_ins[SUSPECT_LIMIT];
	struct walk_order order = {
		runtime.find_kernel_code(launch->site.kernel, launch->reach.layer->number, call),
		call, stand_ins, 0};

	FOR_EACH_SUSPECT(suspect, suspects)
	if (suspect->event.is_null)
		stand_ins[order.stand_in_count++] =
			(struct stand_in){suspect->address, suspect->value};

	const struct walk_result result = order.code.entry
						  ? kernel_walk(&order)
						  : (struct walk_result){.is_incomplete = true};

	mark_unused(suspects, &result, call);
	for (size_t index = 0; index < result.followed_count; index++)
		take_followed(suspects, launch->reach.layer, &result.followed[index], call);
}

void pointer_uses_judge(struct suspects *suspects, const struct launch *launch,
			const struct offtrace_launch *call)
{
	const uint32_t kernel = launch->site.kernel;

	if (!suspects->count)
		return;

	const uint64_t count = occasion_count(kernel, 0, OCCASION_WALK);

	if (recall(suspects, kernel) && count & (count - 1))
		return;
	walk(suspects, launch, call);
	remember(suspects, kernel);
	suspects->were_walked = true;
}

static void watch_function(struct call_watches *watches, struct suspect *suspect,
			   uintptr_t function)
{
	if (watches->count == WATCHPOINT_COUNT || host_memory_region(function) != REGION_code)
		return;
	if (!watches->count)
		host_reads_give_way();

	const int descriptor = watchpoint_count_calls(function);

	if (descriptor >= 0)
		watches->list[watches->count++] = (struct call_watch){descriptor, suspect};
}

/* Where the walk has not found the call, it may be to any of a vtable's functions. */
static void watch_guesses(struct call_watches *watches, struct suspect *suspect)
{
	uintptr_t functions[WATCHPOINT_COUNT];

	if (suspect->event.region == REGION_code)
		watch_function(watches, suspect, suspect->value);
	else if (suspect->event.region == REGION_vtable &&
		 host_memory_read(functions, suspect->value, sizeof(functions)))
		for (size_t index = 0; index < WATCHPOINT_COUNT; index++)
			watch_function(watches, suspect, functions[index]);
}

static bool can_watch(void)
{
	layers_lock();

	const enum blind_spot hazard = hazard_of_watchpoints();

	layers_unlock();
	return hazard == NO_HAZARD;
}

struct call_watches call_watches_start(struct suspects *suspects)
{
	struct call_watches watches = {0};

	if (!suspects->were_walked || !can_watch())
		return watches;
	FOR_EACH_SUSPECT(suspect, suspects)
	if (suspect->callee)
		watch_function(&watches, suspect, suspect->callee);
	FOR_EACH_SUSPECT(suspect, suspects)
	if (!suspect->callee && !suspect->is_unused)
		watch_guesses(&watches, suspect);
	return watches;
}

void call_watches_end(const struct call_watches *watches)
{
	for (const struct call_watch *watch = watches->list; watch < watches->list + watches->count;
	     watch++)
		if (watchpoint_end_count(watch->descriptor))
			watch->suspect->event.use = POINTER_called;
}
