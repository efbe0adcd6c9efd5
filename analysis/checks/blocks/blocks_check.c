/* Device memory that the program handles itself: doc/findings/device-memory.md. */
#include "analysis/checks/blocks/allocations_table.h"
#include "analysis/checks/blocks/bad_uses.h"
#include "analysis/util/words.h"

/* So short a time before an allocation is the start of the run, however soon that ends. */
#define START_NANOSECONDS (50 * 1000 * 1000ULL)

struct leak {
	struct leak_key {
		const char *
			place; /* With its callers. An unrolled loop has many sites of one place. */
		uint64_t device;
	} key;
	struct event_blocks_left event; /* With the sums of all. */
	uint64_t time;
};

struct blocks {
	struct tally bad_uses, leaks;
	struct tally allocations;
	uint64_t ready_time; /* The end of the first construct, which starts a device; or 0. */
	bool has_device_addresses;
	bool has_gpu, has_mpi, has_no_traps;
};

static struct blocks *blocks_of(const void *self, const struct process *process)
{
	return process_slot(process, *(const struct slot *)self);
}

static void on_bad_address(void *self, const struct step *step)
{
	bad_uses_take(&blocks_of(self, step->process)->bad_uses, step);
}

static void on_blocks_left(void *self, const struct step *step)
{
	const struct event_blocks_left *event = EVENT_AS(blocks_left, step->event);
	g_autoptr(GString) place = g_string_new(NULL);

	place_append_key(PLACE_OF(process_site(step->process, event->site)), place);

	const struct leak_key key = {run_intern(step->process->run, place->str),
				     (uint32_t)event->device};
	struct leak *leak = TALLY_GET(&blocks_of(self, step->process)->leaks, struct leak, &key);
	const struct event_blocks_left earlier = leak->event;

	*leak = (struct leak){key, *event, step->time};
	leak->event.count = add_capped(event->count, earlier.count);
	leak->event.size = add_capped(event->size, earlier.size);
}

static void on_operation(void *self, const struct operation *operation)
{
	allocations_take(&blocks_of(self, operation->thread->process)->allocations, operation);
}

static void on_construct_end(void *self, const struct step *step)
{
	struct blocks *blocks = blocks_of(self, step->process);
	const struct construct *construct = step->construct;

	blocks->ready_time = blocks->ready_time ?: step->time;
	if (!step->process->checks_data || !construct->is_open)
		return;
	blocks->has_device_addresses |= construct->kind == CONSTRUCT_omp_target_alloc ||
					construct->kind == CONSTRUCT_omp_get_mapped_ptr;
	for (size_t i = 0; i < construct->item_count; i++)
		blocks->has_device_addresses |= !!(construct->items[i].type & MAP_RETURN);
}

static void on_unchecked(void *self, const struct step *step)
{
	struct blocks *blocks = blocks_of(self, step->process);
	const enum blind_spot reason = EVENT_AS(unchecked, step->event)->reason;

	blocks->has_gpu |= reason == BLIND_opaque_device;
	blocks->has_mpi |= reason == BLIND_shared_with_mpi;
	blocks->has_no_traps |= reason == BLIND_debugger || reason == BLIND_valgrind ||
				reason == BLIND_not_preloaded;
}

static void report_unchecked(const struct blocks *blocks, const struct process *process,
			     struct report *report)
{
	if (!blocks->has_device_addresses)
		return;
	if (blocks->has_gpu)
		report_add_unchecked(report, "On a GPU, accesses to freed device memory and the "
					     "host's accesses to device memory were not checked.");
	if (process->launch && process->launch->engine_pids)
		report_add_unchecked(report,
				     "Accesses to freed device memory and the host's accesses "
				     "to device memory were not checked; plain --check-data "
				     "checks them.");
	else if (blocks->has_mpi || blocks->has_no_traps)
		report_add_unchecked(
			report, "The host's accesses to device memory were not checked%s.",
			blocks->has_mpi ? ", as MPI may rightly be given its addresses" : "");
}

/* A program that gives up on an error does not clean up. */
static bool has_ended_well(const struct process *process)
{
	const struct launch *launch = process->launch;

	return process->ending == ENDING_NORMAL &&
	       !(launch && launch->has_ended && launch->pid == process->pid && launch->exit_status);
}

static bool has_lived_for_most_of_the_run(const struct leak *leak, const struct blocks *blocks,
					  const struct process *process)
{
	const uint64_t run =
		leak->time - MIN(blocks->ready_time ?: process->first_time, leak->time);

	return leak->event.age >= run / 2 || leak->event.age + START_NANOSECONDS >= run;
}

static void report_leak(const struct leak *leak, const struct blocks *blocks,
			struct process *process, struct report *report)
{
	const struct event_blocks_left *left = &leak->event;
	const struct site *site = process_site(process, left->site);
	const bool is_single = left->count == 1;
	struct finding *finding = finding_new(
		"device-memory-leak", process, site, NULL, "%s on device %d %s never freed (%s%s)",
		is_single ? "a block" : COUNT_TEXT(left->count, "block"), left->device,
		is_single ? "was" : "were", BYTES_TEXT(left->size), is_single ? "" : " in all");

	finding_add_site(finding, site, "allocated here");
	finding_set_fix(finding, "call omp_target_free for %s, with device %d, after its last use",
			is_single ? "it" : "each", left->device);
	if (is_single && has_lived_for_most_of_the_run(leak, blocks, process))
		finding->severity = SEVERITY_NOTE;
	finding->bytes = left->size;
	finding->cause = leak->key.device;
	report_add_finding(report, finding);
}

/* Each event is the runtime's own account, so no gap in the trace can make a finding. */
static void process_end(void *self, struct process *process, struct report *report)
{
	struct blocks *blocks = blocks_of(self, process);

	bad_uses_report(&blocks->bad_uses, process, report);
	if (has_ended_well(process))
		TALLY_FOR_EACH(const struct leak, leak, &blocks->leaks)
			report_leak(leak, blocks, process, report);
	report_unchecked(blocks, process, report);
	allocations_report(&blocks->allocations, report);
	tally_clear(&blocks->bad_uses);
	tally_clear(&blocks->leaks);
}

const struct analysis blocks_analysis = {
	.name = "blocks",
	.findings = FINDINGS(
		{"device-use-after-free", SEVERITY_ERROR}, {"invalid-device-free", SEVERITY_ERROR},
		{"wrong-device", SEVERITY_ERROR}, {"device-memory-leak", SEVERITY_WARNING},
		{"device-pointer-on-host", SEVERITY_ERROR}, {"section-overrun", SEVERITY_ERROR}),
	.slot_sizes = {.process = sizeof(struct blocks)},
	.on = {[EVENT_bad_address] = on_bad_address,
	       [EVENT_blocks_left] = on_blocks_left,
	       [EVENT_construct_end] = on_construct_end,
	       [EVENT_unchecked] = on_unchecked},
	.operation = on_operation,
	.process_end = process_end,
	.conclude = allocations_conclude,
};
