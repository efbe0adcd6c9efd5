/* The analysis of --check-data: judges what the runtime's checks have recorded. */
#include "analysis/checks/data/forms.h"

/* A mapper on an array names members without end. */
#define MEMBER_LIMIT 64

/* The parts take it for its slot. */
struct data_check {
	struct slot slot;
	const struct run *run;
};

/* The compiler maps the members of one struct together, in a range that has no name. */
static void data_note_member(void *self, const struct step *step)
{
	const struct event_map_enter *item = EVENT_AS(map_enter, step->event);
	const struct mapping *mapping = step->mapping;

	if (!mapping || !(item->type & MAP_MEMBER) || !step->variable->id || !item->size ||
	    item->size == mapping->size || mapping->kind != MAPPING_clause ||
	    mapping->begin < step->construct->begin)
		return;

	struct usage *usage = usage_of(self, mapping);
	struct member member = {step->variable, span_at(item->host - mapping->host, item->size)};

	if (!usage->members)
		usage->members = g_array_new(false, false, sizeof(member));
	if (usage->members->len < MEMBER_LIMIT)
		g_array_append_val(usage->members, member);
}

static void data_on_enter(void *self, const struct step *step)
{
	if (!step->process->checks_data)
		return;
	if (step->mapping && step->construct->kind == CONSTRUCT_enter_data &&
	    EVENT_AS(map_enter, step->event)->change == CHANGE_incremented)
		lines_add(&usage_of(self, step->mapping)->holders, step->construct->site);
	if (step->mapping && step->construct->kind == CONSTRUCT_target &&
	    !(EVENT_AS(map_enter, step->event)->type & MAP_MEMBER))
		usage_of(self, step->mapping)->alias = step->variable;
	data_note_member(self, step);
	freed_on_enter(self, step);
	unwritten_on_enter(self, step);
}

static void data_on_exit(void *self, const struct step *step)
{
	if (!step->process->checks_data)
		return;
	unfetched_on_exit(self, step);
	host_read_on_exit(self, step);
}

static void data_on_transfer_hash(void *self, const struct step *step)
{
	if (!step->mapping)
		return;

	struct usage *usage = usage_of(self, step->mapping);

	usage->exchanged_at = step->construct->site;
	if (EVENT_AS(transfer_hash, step->event)->size == step->mapping->size)
		usage->skips = usage->kernels = (struct lines){0};
}

static void usage_add_kernel(struct usage *usage, const struct site *site)
{
	usage->used_at = site;
	usage->is_used_since_skip = true;
	lines_add(&usage->kernels, site);
}

static void data_on_launch(void *self, const struct step *step)
{
	const struct construct *construct = step->construct;

	if (!step->process->checks_data)
		return;
	for (size_t index = 0; index < construct->item_count; index++) {
		const struct mapping *mapping = construct->items[index].mapping;

		if (mapping)
			usage_add_kernel(usage_of(self, mapping), construct->site);
	}
}

static struct finding *cause_describe(const struct cause *cause)
{
	static cause_describer *const describers[FORM_COUNT] = {
		[FORM_STALE] = stale_describe,
		[FORM_NOT_SENT] = stale_describe_not_sent,
		[FORM_HOST_READ] = host_read_describe,
		[FORM_SKIPPED_FROM] = unfetched_describe_skipped,
		[FORM_DISCARDED] = unfetched_describe_discarded,
		[FORM_UNWRITTEN_READ] = unwritten_describe_read,
		[FORM_UNWRITTEN_COPY] = unwritten_describe_copy,
		[FORM_UNWRITTEN_RESULT] = unwritten_describe_result,
		[FORM_NEVER_SENT] = unwritten_describe_never_sent,
		[FORM_FREED] = freed_describe,
		[FORM_OVERRUN_AFTER] = overrun_describe_device,
		[FORM_OVERRUN_BEFORE] = overrun_describe_device,
		[FORM_HEAP_OVERRUN] = overrun_describe_heap,
		[FORM_POINTER_ITEM] = pointer_describe_item,
		[FORM_POINTER_MEMBER] = pointer_describe_member,
		[FORM_POINTER_ARGUMENT] = pointer_describe_argument,
		[FORM_POINTER_GLOBAL] = pointer_describe_global,
		[FORM_HOST_CODE] = pointer_describe_code,
		[FORM_ENGINE] = engine_describe,
	};

	if (cause->proof != PROOF_POSSIBLE && cause->proof != PROOF_CERTAIN)
		return NULL;
	return describers[cause->key.form](cause);
}

static void data_process_end(void *self, struct process *process, struct report *report)
{
	struct data_check *check = self;
	struct tally *causes = &((struct data_state *)process_slot(process, check->slot))->causes;

	if (process->checks_data && process->level < LEVEL_ARGUMENT)
		report_add_hint(report, "The findings of --check-data need a recording of all "
					"events: run it again without --events.");
	engine_add_causes(&check->slot, process, report);
	for (size_t index = 0; index < tally_count(causes); index++) {
		struct finding *finding = cause_describe(tally_at(causes, index));

		if (finding)
			report_add_finding(report, finding);
	}
	tally_clear(causes);
	unchecked_draft(process_slot(process, check->slot), report);
	tally_clear(&((struct data_state *)process_slot(process, check->slot))->labels);
}

static void *data_create(const struct run *run, const struct options *options, struct slot slot)
{
	const struct data_check check = {slot, run};

	(void)options;
	return g_memdup2(&check, sizeof(check));
}

const struct analysis data_analysis = {
	.name = "data",
	.findings = FINDINGS(
		{"stale-device-data", SEVERITY_WARNING}, {"stale-host-data", SEVERITY_WARNING},
		{"copy-back-skipped", SEVERITY_WARNING}, {"result-discarded", SEVERITY_NOTE},
		{"uninitialized-device-data", SEVERITY_ERROR},
		{"freed-while-mapped", SEVERITY_ERROR}, {"section-overrun", SEVERITY_ERROR},
		{"unmapped-pointer", SEVERITY_WARNING}, {"missing-wait", SEVERITY_WARNING},
		{"host-code-pointer", SEVERITY_WARNING}),
	.create = data_create,
	.destroy = g_free,
	.slot_sizes = {.process = sizeof(struct data_state),
		       .thread = sizeof(struct callers),
		       .mapping = sizeof(struct usage *)},
	.on = {[EVENT_map_enter] = data_on_enter,
	       [EVENT_map_create] = freed_on_create,
	       [EVENT_map_exit] = data_on_exit,
	       [EVENT_launch_begin] = data_on_launch,
	       [EVENT_transfer_hash] = data_on_transfer_hash,
	       [EVENT_host_change] = stale_on_host_change,
	       [EVENT_stale_launch] = stale_on_launch,
	       [EVENT_unwritten_read] = unwritten_on_read,
	       [EVENT_unwritten_copy] = unwritten_on_copy,
	       [EVENT_unfetched_change] = unfetched_on_change,
	       [EVENT_device_overrun] = overrun_on_device,
	       [EVENT_heap_overrun] = overrun_on_heap,
	       [EVENT_error] = freed_on_error,
	       [EVENT_host_release] = freed_on_release,
	       [EVENT_host_release_caller] = freed_on_caller,
	       [EVENT_host_pointer] = pointer_on_host_pointer,
	       [EVENT_stale_host_read] = host_read_on_read,
	       [EVENT_host_read_caller] = host_read_on_caller,
	       [EVENT_host_caught_up] = engine_on_caught_up,
	       [EVENT_label] = engine_on_label,
	       [EVENT_kernel_statement] = cause_on_statement,
	       [EVENT_unchecked] = unchecked_on_event},
	.mapping_end = usage_free,
	.process_end = data_process_end,
	.conclude = unchecked_conclude,
};
