/* The `transfers` analysis: hands each step to the parts that count costs and find waste. */
#include "analysis/checks/transfers/cost_tables.h"
#include "analysis/checks/transfers/ranks.h"
#include "analysis/checks/transfers/repeats.h"
#include "analysis/checks/transfers/unused.h"
#include "analysis/report/draft.h"
#include "analysis/util/words.h"

struct transfers {
	const struct run *run;
	struct slot slot;
	struct clauses clauses;
	struct tally causes;
	struct unused unused;
	struct repeats repeats;
	struct waste_scale scale;
	GHashTable *device_copies; /* By mapping. Only --check-data needs them. */
};

/* The allocator's events name no mapping. Their time waits here for one, and goes by size. */
struct unclaimed {
	uint64_t bytes, nanoseconds;
};

struct process_state {
	struct costs costs;
	struct unclaimed allocations, releases;
};

struct thread_state {
	unsigned initialization_depth;
	uint64_t initialization_begin;
	struct hashed_copy last_copy; /* Until its hash comes. */
};

struct mapping_state {
	uint64_t allocation_time;
	struct unread_copies unread;
};

static void unclaimed_add(struct unclaimed *unclaimed, const struct operation *operation)
{
	if (operation->purpose != PURPOSE_mapping)
		return;
	unclaimed->bytes = add_capped(unclaimed->bytes, operation->size);
	unclaimed->nanoseconds = add_capped(unclaimed->nanoseconds, operation->duration);
}

static uint64_t unclaimed_take(struct unclaimed *unclaimed, uint64_t size)
{
	const uint64_t bytes = MIN(size, unclaimed->bytes);
	const uint64_t taken = ratio_in(bytes, unclaimed->bytes, unclaimed->nanoseconds);

	unclaimed->bytes -= bytes;
	unclaimed->nanoseconds -= taken;
	return taken;
}

static void on_operation(void *self, const struct operation *operation)
{
	struct transfers *transfers = self;
	struct process_state *process = process_slot(operation->thread->process, transfers->slot);

	costs_add_operation(&process->costs, operation);
	if (operation->kind == OPERATION_KERNEL) {
		unused_kernel_ends(&transfers->unused, operation);
	} else if (operation->kind == OPERATION_ALLOCATE) {
		unclaimed_add(&process->allocations, operation);
		if (operation->purpose == PURPOSE_api)
			repeats_block_begins(&transfers->repeats, operation);
	} else if (operation->kind == OPERATION_FREE) {
		unclaimed_add(&process->releases, operation);
	} else if (operation->kind == OPERATION_COPY && operation->mapping &&
		   operation->cause != CAUSE_pointer) {
		struct mapping_state *mapping = mapping_slot(operation->mapping, transfers->slot);

		if (operation->mapping->fate != FATE_UNSEEN)
			unused_copy(&transfers->unused, operation,
				    clauses_get(&transfers->clauses, operation->site,
						operation->variable),
				    &mapping->unread);
	}
}

static void on_mapping_begin(void *self, struct mapping *mapping)
{
	struct transfers *transfers = self;
	struct process_state *process = process_slot(mapping->process, transfers->slot);
	struct mapping_state *state = mapping_slot(mapping, transfers->slot);

	state->allocation_time = unclaimed_take(&process->allocations, mapping->size);
	transfers->scale.allocated_bytes =
		add_capped(transfers->scale.allocated_bytes, mapping->size);
}

static void on_mapping_end(void *self, struct mapping *mapping)
{
	struct transfers *transfers = self;
	struct process_state *process = process_slot(mapping->process, transfers->slot);
	struct mapping_state *state = mapping_slot(mapping, transfers->slot);
	const uint64_t time = add_capped(state->allocation_time,
					 unclaimed_take(&process->releases, mapping->size));
	struct site_clause *clause = NULL;

	if (mapping->kind == MAPPING_clause && mapping->has_creation && mapping->size) {
		clause = clauses_get(&transfers->clauses, mapping->site, mapping->variable);
		clause->use.executions[ACTION_MAP]++;
		clause->use.type |= mapping->type;
		clause->mapped_size = mapping->size;
		clause->use.is_entered = true;
		repeats_mapping_ends(&transfers->repeats, mapping, clause, time);
	}
	unused_mapping_ends(&transfers->unused, mapping, clause, time, &state->unread);
	g_hash_table_remove(transfers->device_copies, mapping);
}

/* Under --observe an item's event may come after its copy. */
static void on_item(void *self, const struct step *step)
{
	struct transfers *transfers = self;
	const struct event_map_exit *item = EVENT_AS(map_exit, step->event);

	if (step->process->is_observed && item->copy == COPY_due)
		clauses_get(&transfers->clauses, step->construct->site, step->variable)->use.type |=
			item->type;
}

static void on_map_enter(void *self, const struct step *step)
{
	struct transfers *transfers = self;

	on_item(self, step);
	if (EVENT_AS(map_enter, step->event)->change != CHANGE_incremented)
		return;

	struct site_clause *clause =
		clauses_get(&transfers->clauses, step->construct->site, step->variable);

	/*
	 * Without debug information all items of a directive are one clause, but for their sizes.
	 */
	clause->use.finds_present |=
		step->variable->id || clause->mapped_size == EVENT_AS(map_enter, step->event)->size;
	clause->use.is_entered = true;
	/* A data construct that found its data present may be what keeps it there for a kernel. */
	if (step->construct->kind == CONSTRUCT_enter_data) {
		clause->use.executions[ACTION_MAP]++;
		clause->use.forms[WASTE_REPEATED_ALLOCATION].avoidable++;
	}
}

static void on_construct_end(void *self, const struct step *step)
{
	struct transfers *transfers = self;
	struct process_state *process = process_slot(step->process, transfers->slot);
	struct thread_state *thread = thread_slot(step->thread, transfers->slot);
	const struct construct *construct = step->construct;

	if (!construct->is_open)
		return;
	if (!construct->outer) {
		process->costs.in_constructs +=
			construct->is_in_part ? step->time - construct->begin : 0;
		thread->initialization_depth = 0; /* A waiter may have told the end of ours. */
	}
	if (construct->kind == CONSTRUCT_omp_get_mapped_ptr)
		unused_address_escapes(&transfers->unused, construct->device, step->time);
	for (size_t i = 0; i < construct->item_count; i++) {
		if (construct->items[i].type & MAP_RETURN)
			unused_address_escapes(&transfers->unused, construct->device, step->time);
	}
}

static struct device_copy *device_copy_of(const struct transfers *transfers,
					  const struct mapping *mapping)
{
	if (!mapping || mapping->has_ended)
		return NULL;

	struct device_copy *copy = g_hash_table_lookup(transfers->device_copies, mapping);

	if (!copy) {
		copy = g_new0(struct device_copy, 1);
		copy->created = mapping->begin;
		g_hash_table_insert(transfers->device_copies, (void *)mapping, copy);
	}
	return copy;
}

static void on_unfetched_change(void *self, const struct step *step)
{
	device_copy_note_change(device_copy_of(self, step->mapping));
}

static void on_launch_begin(void *self, const struct step *step)
{
	struct transfers *transfers = self;
	const struct construct *construct = step->construct;

	unused_kernel_begins(&transfers->unused, construct->device);
	for (size_t i = 0; step->process->checks_data && i < construct->item_count; i++) {
		struct device_copy *copy = device_copy_of(transfers, construct->items[i].mapping);

		if (copy)
			copy->last_kernel = step->time;
	}
}

static void on_initialization_begin(void *self, const struct step *step)
{
	const struct transfers *transfers = self;
	struct thread_state *thread = thread_slot(step->thread, transfers->slot);

	if (!step->in_dump && thread->initialization_depth++ == 0)
		thread->initialization_begin = step->time;
}

static void on_initialization_end(void *self, const struct step *step)
{
	const struct transfers *transfers = self;
	struct process_state *process = process_slot(step->process, transfers->slot);
	struct thread_state *thread = thread_slot(step->thread, transfers->slot);

	if (!step->in_dump && thread->initialization_depth && --thread->initialization_depth == 0 &&
	    step->process->run->is_in_part)
		process->costs.in_initialization += step->time - thread->initialization_begin;
}

/* Of the item that a copy is for; 0 for an update or a routine, which have none. */
static uint32_t item_type(const struct step *step)
{
	for (size_t i = step->construct->item_count; i-- > 0;) {
		const struct item *item = &step->construct->items[i];

		if (item->variable == step->variable && item->mapping == step->mapping &&
		    item->copy == COPY_due)
			return item->type;
	}
	return 0;
}

static struct site_clause *count_transfer(struct transfers *transfers, const struct step *step)
{
	const struct event_transfer *transfer = EVENT_AS(transfer, step->event);
	const struct construct *construct = step->construct;
	const enum clause_action action =
		transfer->direction == DIRECTION_to_device ? ACTION_SEND : ACTION_FETCH;
	struct site_clause *clause =
		clauses_get(&transfers->clauses, construct->site, step->variable);

	clause->use.executions[action]++;
	clause->use.causes[action] |= 1U << MIN(transfer->cause, CAUSE_pointer);
	clause->use.type |= item_type(step);
	clause->use.is_on_target |= construct->kind == CONSTRUCT_target;
	clause->use.is_entered |= construct->kind == CONSTRUCT_target;
	return clause;
}

static void on_transfer(void *self, const struct step *step)
{
	struct transfers *transfers = self;
	const struct event_transfer *transfer = EVENT_AS(transfer, step->event);
	struct thread_state *thread = thread_slot(step->thread, transfers->slot);

	thread->last_copy.device = NULL;
	if (!transfer->size || transfer->cause == CAUSE_pointer)
		return;
	thread->last_copy = (struct hashed_copy){
		.device = step->construct->is_open ? step->construct->device : NULL,
		.clause = count_transfer(transfers, step),
		.cause = transfer->cause,
		.direction = transfer->direction,
		.host = transfer->host,
		.size = transfer->size,
		.block = transfer->cause == CAUSE_api ? transfer->device_address : 0,
	};
}

static void on_transfer_hash(void *self, const struct step *step)
{
	struct transfers *transfers = self;
	const struct event_transfer_hash *hashed = EVENT_AS(transfer_hash, step->event);
	struct thread_state *thread = thread_slot(step->thread, transfers->slot);
	struct hashed_copy *copy = &thread->last_copy;

	if (copy->device && copy->direction == hashed->direction && copy->host == hashed->host &&
	    copy->size == hashed->size) {
		copy->device_copy = device_copy_of(transfers, step->mapping);
		copy->hash = hashed->hash;
		copy->time = step->time;
		copy->nanoseconds = hashed->copy_time;
		repeats_copy(&transfers->repeats, copy);
	}
	copy->device = NULL;
}

static struct section *transfers_section(struct report *report)
{
	return report_section(report, "transfers", "Transfers");
}

static void note_limits(struct section *section, const struct process *process)
{
	if (process->level < LEVEL_CONSTRUCT)
		section_add_note(section, "This recording holds no kernels or copies to profile.");
	else if (process->level < LEVEL_ARGUMENT)
		section_add_note(
			section,
			"This recording holds no copies or allocations: their time counts as the runtime's.");
	else if (process->checks_data)
		section_add_note(section, "These times include the work of --check-data.");
}

static void note_estimates(struct section *section, const struct process *process)
{
	if (process->is_observed)
		section_add_note(
			section,
			"Every time is estimated from the host's clock, and the last step that a construct queued also has the wait for the others.");
	else
		section_add_note(
			section,
			"The device timed only a sample. The column 'estimated' counts the times that come from the host's clock; run --time-all times everything.");
}

static void on_process_end(void *self, struct process *process, struct report *report)
{
	struct transfers *transfers = self;
	struct process_state *state = process_slot(process, transfers->slot);
	struct section *section = transfers_section(report);
	struct waste_scale *scale = &transfers->scale;

	note_limits(section, process);
	if (state->costs.has_estimates)
		note_estimates(section, process);
	if (process->sums)
		costs_take_sums(&state->costs, process);
	cost_tables_add_process(section, &state->costs);
	ranks_add_process(section, process, &state->costs);
	scale->copied_bytes = add_capped(scale->copied_bytes, state->costs.copied_bytes);
	scale->nanoseconds =
		add_capped(scale->nanoseconds, process->last_time - process->first_time);
}

/* An execution that the trace lacks, on any rank, may be the one that needs its copy. */
static void on_finish(void *self, struct report *report)
{
	struct transfers *transfers = self;
	const struct waste_scale *scale = &transfers->scale;
	bool lacks_executions = false, checks_data = false;

	FOR_EACH(const struct process, process, transfers->run->processes) {
		lacks_executions |=
			!process_is_whole_since(process, 0) || process->level < LEVEL_ARGUMENT;
		checks_data |= process->checks_data;
	}
	json_object_set_new(
		report->drafts, "transfers",
		json_pack("{so so so so}", "directives", clauses_draft(&transfers->clauses),
			  "causes", waste_draft(&transfers->causes), "+amounts",
			  DRAFT_NUMBERS(scale->copied_bytes, scale->allocated_bytes,
					scale->nanoseconds, repeats_forgotten(&transfers->repeats)),
			  "|traits", DRAFT_NUMBERS(lacks_executions, checks_data)));
}

/* Whether a repeated mapping's copies can go too, which is the larger saving, only hashes tell. */
static void hint_at_check_data(struct report *report)
{
	FOR_EACH(const struct finding, finding, report->findings) {
		if (finding_is(finding, "repeated-allocation") && !finding->is_minor)
			report_add_hint(
				report,
				"Record with --check-data to learn which copies repeat as well.");
	}
}

static void conclude(struct report *report)
{
	const json_t *draft = json_object_get(report->drafts, "transfers");
	const struct waste_scale scale = {draft_number(draft, "+amounts", 0),
					  draft_number(draft, "+amounts", 1),
					  draft_number(draft, "+amounts", 2)};
	const uint64_t forgotten = draft_number(draft, "+amounts", 3);
	struct section *section = transfers_section(report);

	cost_tables_finish(section);
	ranks_finish(section);
	waste_report(draft, &scale, report->is_complete && !draft_number(draft, "|traits", 0),
		     report);
	if (!draft_number(draft, "|traits", 1))
		hint_at_check_data(report);
	if (forgotten)
		section_add_note(
			section,
			"To bound its memory, the analysis forgot %s of earlier allocations and copies. There may be more repeats than it reports.",
			COUNT_TEXT(forgotten, "record"));
}

static void *transfers_create(const struct run *run, G_GNUC_UNUSED const struct options *options,
			      struct slot slot)
{
	struct transfers *transfers = g_new(struct transfers, 1);

	*transfers =
		(struct transfers){.run = run,
				   .slot = slot,
				   .device_copies = g_hash_table_new_full(NULL, NULL, NULL, g_free),
				   .unused.causes = &transfers->causes,
				   .repeats.causes = &transfers->causes};
	return transfers;
}

static void transfers_destroy(void *self)
{
	struct transfers *transfers = self;
	const GPtrArray *processes = transfers->run->processes;

	for (unsigned i = 0; i < processes->len; i++) {
		struct process_state *process = process_slot(processes->pdata[i], transfers->slot);

		costs_clear(&process->costs);
	}
	g_hash_table_unref(transfers->device_copies);
	unused_clear(&transfers->unused);
	repeats_clear(&transfers->repeats);
	tally_clear(&transfers->causes);
	clauses_clear(&transfers->clauses);
	g_free(transfers);
}

const struct analysis transfers_analysis = {
	.name = "transfers",
	.findings =
		FINDINGS({"repeated-allocation", SEVERITY_NOTE},
			 {"unused-allocation", SEVERITY_NOTE}, {"unused-transfer", SEVERITY_NOTE},
			 {"duplicate-transfer", SEVERITY_NOTE}, {"round-trip", SEVERITY_NOTE}),
	.create = transfers_create,
	.destroy = transfers_destroy,
	.slot_sizes = {.process = sizeof(struct process_state),
		       .thread = sizeof(struct thread_state),
		       .mapping = sizeof(struct mapping_state)},
	.on =
		{
			[EVENT_construct_end] = on_construct_end,
			[EVENT_launch_begin] = on_launch_begin,
			[EVENT_map_enter] = on_map_enter,
			[EVENT_map_exit] = on_item,
			[EVENT_unfetched_change] = on_unfetched_change,
			[EVENT_transfer] = on_transfer,
			[EVENT_transfer_hash] = on_transfer_hash,
			[EVENT_device_init_begin] = on_initialization_begin,
			[EVENT_device_init_end] = on_initialization_end,
			[EVENT_globals_init_begin] = on_initialization_begin,
			[EVENT_globals_init_end] = on_initialization_end,
			[EVENT_init_wait_begin] = on_initialization_begin,
			[EVENT_init_wait_end] = on_initialization_end,
		},
	.operation = on_operation,
	.mapping_begin = on_mapping_begin,
	.mapping_end = on_mapping_end,
	.process_end = on_process_end,
	.finish = on_finish,
	.conclude = conclude,
};
