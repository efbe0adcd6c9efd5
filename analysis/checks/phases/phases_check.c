/* What each phase paid, with its first occurrence apart: doc/phases.md. */
#include "analysis/model/analysis.h"

#define SHOWN_ROWS 20

struct phase_costs {
	struct phase_key {
		const char *name;
		uint64_t is_first;
	} key;
	uint64_t times, nanoseconds, in_constructs, in_kernels, in_copies;
	uint64_t launches, mappings, copies, to_device, from_device;
};

enum {
	COLUMN_OF_TIME = 3,
};

static struct phase_costs *costs_of(const struct slot *slot, const struct process *process,
				    const struct phase *phase)
{
	const struct phase_key key = {phase->name, phase->is_first};

	return TALLY_GET(process_slot(process, *slot), struct phase_costs, &key);
}

/* A phase counts all that happens in it, its inner phases included. */
#define FOR_EACH_PHASE(phase, thread) \
	FOR_EACH_ITEM(const struct phase, phase, (thread)->process->phases) \
		if (!(phase)->is_repeated && phase_holds(phase, thread))

static void add_operation(struct phase_costs *costs, const struct operation *operation)
{
	if (operation->kind == OPERATION_KERNEL) {
		costs->launches++;
		costs->in_kernels = add_capped(costs->in_kernels, operation->duration);
	} else if (operation->kind == OPERATION_COPY && operation->cause != CAUSE_pointer) {
		costs->copies++;
		costs->in_copies = add_capped(costs->in_copies, operation->duration);
		if (operation->direction == DIRECTION_to_device)
			costs->to_device = add_capped(costs->to_device, operation->size);
		else if (operation->direction == DIRECTION_from_device)
			costs->from_device = add_capped(costs->from_device, operation->size);
	}
}

static void on_operation(void *self, const struct operation *operation)
{
	if (!operation->is_in_part)
		return;
	FOR_EACH_PHASE(phase, operation->thread)
	add_operation(costs_of(self, operation->thread->process, phase), operation);
}

static void on_create(void *self, const struct step *step)
{
	if (step->mapping->kind != MAPPING_clause || !step->mapping->is_in_part)
		return;
	FOR_EACH_PHASE(phase, step->thread)
	costs_of(self, step->process, phase)->mappings++;
}

static void on_construct_end(void *self, const struct step *step)
{
	const struct construct *construct = step->construct;

	if (!construct->is_open || construct->outer || !construct->is_in_part)
		return;
	FOR_EACH_PHASE(phase, step->thread)
	costs_of(self, step->process, phase)->in_constructs += step->time - construct->begin;
}

static void on_phase_end(void *self, const struct process *process, const struct phase *phase,
			 uint64_t time)
{
	if (phase->is_repeated || !process->run->is_in_part)
		return;

	struct phase_costs *costs = costs_of(self, process, phase);

	costs->times++;
	costs->nanoseconds = add_capped(costs->nanoseconds, time - phase->begin);
}

static void end_process(void *self, struct process *process, struct report *report)
{
	static const struct column columns[] = {
		{"phase", "phase", COLUMN_TEXT, MERGE_KEY},
		{"occurrence", "occurrence", COLUMN_TEXT, MERGE_KEY},
		{"times", "times", COLUMN_COUNT, MERGE_SUM},
		{"time_ns", "time", COLUMN_DURATION, MERGE_SUM},
		{"offloading_ns", "offloading", COLUMN_DURATION, MERGE_SUM},
		{"kernels_ns", "kernels", COLUMN_DURATION, MERGE_SUM},
		{"copies_ns", "copying", COLUMN_DURATION, MERGE_SUM},
		{"launches", "launches", COLUMN_COUNT, MERGE_SUM},
		{"mappings", "mappings", COLUMN_COUNT, MERGE_SUM},
		{"copies", "copies", COLUMN_COUNT, MERGE_SUM},
		{"to_device_bytes", "to device", COLUMN_BYTES, MERGE_SUM},
		{"from_device_bytes", "from device", COLUMN_BYTES, MERGE_SUM},
		{0},
	};
	struct tally *phases = process_slot(process, *(const struct slot *)self);

	TALLY_FOR_EACH(const struct phase_costs, costs, phases) {
		struct section *section = report_section(report, "phases", "Phases");

		TABLE_ADD(section_table(section, "phases", NULL, columns),
			  CELL_TEXT(costs->key.name),
			  CELL_TEXT(costs->key.is_first ? "first" : "later"),
			  CELL_NUMBER(costs->times), CELL_NUMBER(costs->nanoseconds),
			  CELL_NUMBER(costs->in_constructs), CELL_NUMBER(costs->in_kernels),
			  CELL_NUMBER(costs->in_copies), CELL_NUMBER(costs->launches),
			  CELL_NUMBER(costs->mappings), CELL_NUMBER(costs->copies),
			  CELL_NUMBER(costs->to_device), CELL_NUMBER(costs->from_device));
		if (!process_is_whole_since(process, 0))
			section_add_note(section, "This counts only what the trace holds.");
	}
	tally_clear(phases);
}

static int compare_rows(const void *a, const void *b, void *times)
{
	const struct cell *first = (*(struct row *const *)a)->cells,
			  *second = (*(struct row *const *)b)->cells;

	return COMPARE((uintptr_t)g_hash_table_lookup(times, second->text), (uintptr_t)g_hash_table_lookup(times, first->text))
		       ?: g_strcmp0(first[0].text, second[0].text) ?: g_strcmp0(first[1].text, second[1].text);
}

/* The longest phase comes first, with its two rows together. */
static void conclude(struct report *report)
{
	struct table *table = report_table(report, "phases", "phases");
	g_autoptr(GHashTable) times = g_hash_table_new(g_str_hash, g_str_equal);

	if (!table)
		return;
	FOR_EACH(const struct row, row, table->rows) {
		char *name = (char *)row->cells[0].text;

		g_hash_table_insert(times, name,
				    (void *)add_capped((uintptr_t)g_hash_table_lookup(times, name),
						       row->cells[COLUMN_OF_TIME].number));
	}
	g_ptr_array_sort_with_data(table->rows, compare_rows, times);
	table_fold_after(table, SHOWN_ROWS);
}

const struct analysis phases_analysis = {
	.name = "phases",
	.slot_sizes = {.process = sizeof(struct tally)},
	.on = {[EVENT_map_create] = on_create, [EVENT_construct_end] = on_construct_end},
	.operation = on_operation,
	.phase_end = on_phase_end,
	.process_end = end_process,
	.conclude = conclude,
};
