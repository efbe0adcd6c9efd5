/* What was mapped, where, for how long, and what leaked: doc/findings/lifetimes.md. */
#include "analysis/checks/lifetimes/absences.h"

#define SHOWN_ROWS 12

static void *create(const struct run *run, G_GNUC_UNUSED const struct options *options,
		    struct slot slot)
{
	struct lifetimes *self = g_new0(struct lifetimes, 1);

	self->slot = slot;
	self->run = run;
	return self;
}

static void destroy(void *data)
{
	struct lifetimes *self = data;

	FOR_EACH(struct process, process, self->run->processes) {
		struct process_tallies *tallies = process_slot(process, self->slot);

		tally_clear(&tallies->origins);
		tally_clear(&tallies->changes);
		tally_clear(&tallies->absences);
		tally_clear(&tallies->miscompiled);
	}
	g_free(self);
}

static struct life *life_of(const struct lifetimes *self, const struct mapping *mapping,
			    uint64_t position)
{
	struct life *life = mapping_slot(mapping, self->slot);

	if (!life->origin)
		origins_begin(process_slot(mapping->process, self->slot), life, mapping, position);
	return life;
}

static void on_change(void *data, const struct step *step)
{
	const struct lifetimes *self = data;
	struct process_tallies *tallies = process_slot(step->process, self->slot);
	struct life *life = life_of(self, step->mapping, step->construct->item_count);

	life->origin->variable = step->mapping->variable;
	origins_take_change(tallies, life->origin, step);
	if (step->construct->is_open && step->construct->kind != CONSTRUCT_target)
		life_take_change(life, step);
	if (tallies->awaited_count && step->event->type == EVENT_map_create)
		absences_take_creation(tallies, step);
}

static void on_state(void *data, const struct step *step)
{
	const struct lifetimes *self = data;

	absences_take_state(process_slot(step->process, self->slot), step);
}

static void mapping_end(void *data, struct mapping *mapping)
{
	struct lifetimes *self = data;
	struct life *life = life_of(self, mapping, 0);

	g_clear_pointer(&life->others, g_array_unref);
	if (mapping->fate == FATE_LIVE)
		return;
	origins_end(life->origin, mapping, mapping->end);
	if (mapping->fate == FATE_DELETED)
		self->releases[self->release_count++ % REMEMBERED_RELEASES] =
			(struct release){life->origin,	mapping->end_site,
					 mapping->host, mapping->size,
					 mapping->end,	mapping->end_construct == CONSTRUCT_target};
}

static void report_memory(const struct process *process, struct section *section)
{
	static const struct column columns[] = {
		{"process", "process", COLUMN_TEXT, MERGE_KEY},
		{"device", "device", COLUMN_INTEGER, MERGE_KEY},
		{"name", "name", COLUMN_TEXT, MERGE_KEY},
		{"peak_bytes", "peak", COLUMN_BYTES, MERGE_KEY},
		{"live_bytes", "live at the end", COLUMN_BYTES, MERGE_KEY},
		{0},
	};
	struct table *table = section_table(section, "memory", "Mapped device memory", columns);

	FOR_EACH(const struct device, device, process->devices)
		if (device->peak_mapped_bytes)
			TABLE_ADD(table, CELL_TEXT(process->label), CELL_NUMBER(device->number),
				  CELL_TEXT(device->name), CELL_NUMBER(device->peak_mapped_bytes),
				  process->run->is_in_part ? CELL_NUMBER(device->mapped_bytes)
							   : CELL_BLANK);
}

static struct section *own_section(struct report *report)
{
	return report_section(report, "lifetimes", "Lifetimes");
}

static void process_end(void *data, struct process *process, struct report *report)
{
	const struct lifetimes *self = data;
	struct process_tallies *tallies = process_slot(process, self->slot);
	struct section *section = own_section(report);
	struct id_map running = leaks_count_running(process);

	FOR_EACH_QUEUED(const struct mapping, mapping, process->mappings) {
		const struct life *life = life_of(self, mapping, 0);

		origins_end(life->origin, mapping, process->last_time);
		leak_report(life, mapping, &running, report);
		if (process->ending == ENDING_UNKNOWN && mapping->kind == MAPPING_clause &&
		    !mapping->is_inherited)
			section_add_note(
				section,
				"Mappings that are live where a process's end is unknown are not counted as leaks.");
	}
	id_map_clear(&running, NULL);
	absences_report(tallies, process, report);
	miscompiled_report(tallies, process, report);
	report_memory(process, section);
	origins_report(tallies, process, section);
}

static void conclude(struct report *report)
{
	const GPtrArray *tables = own_section(report)->tables;

	/* Both tables have their bytes in the same column. */
	FOR_EACH(struct table, table, tables) {
		table_sort(table, 3);
		table_fold_after(table, SHOWN_ROWS);
	}
}

const struct analysis lifetimes_analysis = {
	.name = "lifetimes",
	.findings =
		FINDINGS({"mapping-leak", SEVERITY_WARNING}, {"mapping-overlap", SEVERITY_ERROR},
			 {"not-present", SEVERITY_ERROR}, {"update-unmapped", SEVERITY_WARNING},
			 {"miscompiled-update", SEVERITY_ERROR}),
	.create = create,
	.destroy = destroy,
	.slot_sizes = {.process = sizeof(struct process_tallies), .mapping = sizeof(struct life)},
	.on =
		{
			[EVENT_map_create] = on_change,
			[EVENT_map_enter] = on_change,
			[EVENT_map_exit] = on_change,
			[EVENT_map_miss] = absences_take_miss,
			[EVENT_miscompiled_update] = miscompiled_take,
			[EVENT_error] = absences_take_error,
			[EVENT_mapping_state] = on_state,
		},
	.mapping_end = mapping_end,
	.process_end = process_end,
	.conclude = conclude,
};
