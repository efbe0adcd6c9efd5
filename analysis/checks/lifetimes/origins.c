/* Counts are kept for each pair of sites, not each event, so a loop takes no more room than a line.
 */
#include "analysis/checks/lifetimes/lifetimes.h"

#include "analysis/model/history.h"

/* A mapper's components are without number; past this many, unnamed items count as one. */
#define MAX_POSITION 32

struct change {
	struct change_key {
		struct origin *origin;
		struct history_step step;
		uint64_t construct;
	} key;
	uint64_t times;
	uint32_t lowest, highest; /* Of the count afterwards, holds included. */
};

void origins_begin(struct process_tallies *tallies, struct life *life,
		   const struct mapping *mapping, uint64_t position)
{
	const struct origin_key key = {
		mapping->site, mapping->variable, mapping->entry, mapping->device,
		mapping->variable->id || mapping->entry->id ? 0 : MIN(position, MAX_POSITION)};

	life->origin = TALLY_GET(&tallies->origins, struct origin, &key);
	life->origin->variable = mapping->variable;
}

void origins_take_change(struct process_tallies *tallies, struct origin *origin,
			 const struct step *step)
{
	if (!step->process->run->is_in_part)
		return;

	const struct construct *construct = step->construct;
	const uint32_t count = step->mapping->count + step->mapping->hold;
	struct change_key key = {origin, history_step_of(step),
				 construct->is_open ? construct->kind : UINT16_MAX};

	/* The table does not tell clauses apart by their type. */
	key.step.map_type = 0;

	struct change *change = TALLY_GET(&tallies->changes, struct change, &key);

	change->lowest = change->times++ ? MIN(change->lowest, count) : count;
	change->highest = MAX(change->highest, count);
}

void origins_end(struct origin *origin, const struct mapping *mapping, uint64_t end)
{
	const uint64_t lifetime = end - MIN(end, mapping->begin);

	/* A forked child did not map what it inherited. */
	if (mapping->is_inherited || mapping->kind == MAPPING_pointer || !mapping->is_in_part)
		return;
	origin->site = mapping->site;
	origin->times++;
	origin->live += mapping->fate == FATE_LIVE;
	origin->largest = MAX(origin->largest, mapping->size);
	origin->lifetime = add_capped(origin->lifetime, lifetime);
	origin->longest = MAX(origin->longest, lifetime);
}

static void add_change(struct row *row, const struct change *change)
{
	static const struct column columns[] = {
		{"place", "at", COLUMN_PLACE, MERGE_KEY},
		{"construct", "by", COLUMN_TEXT, MERGE_KEY},
		{"change", "change", COLUMN_TEXT, MERGE_KEY},
		{"times", "times", COLUMN_COUNT, MERGE_SUM},
		{"lowest_count", NULL, COLUMN_COUNT, MERGE_MIN},
		{"count", "count", COLUMN_COUNT, MERGE_MAX},
		{"copy", "copy", COLUMN_TEXT, MERGE_KEY},
		{0},
	};
	const struct change_key *key = &change->key;
	const bool counts = key->step.change != CHANGE_permanent;
	struct row *added;

	if (!row->detail)
		row->detail = table_new("history", NULL, columns);
	added = TABLE_ADD(row->detail, CELL_PLACE(key->step.site),
			  CELL_TEXT(construct_name(key->construct)),
			  CELL_TEXT(history_change_words(&key->step)), CELL_NUMBER(change->times),
			  counts ? CELL_NUMBER(change->lowest) : CELL_BLANK,
			  counts ? CELL_NUMBER(change->highest) : CELL_BLANK,
			  CELL_TEXT(history_copy_words(&key->step)));
	/* A region balances by itself: it matters only where it asks another's mapping for a copy.
	 */
	added->is_minor =
		key->construct == CONSTRUCT_target && (key->step.site == key->origin->key.site ||
						       !counts || !*history_copy_words(&key->step));
}

static struct row *add_origin(struct table *table, const struct origin *origin)
{
	const struct origin_key *key = &origin->key;
	const bool is_timed = !origin->variable->process->sums || key->entry->id;

	return TABLE_ADD(table,
			 CELL_TEXT(process_title(origin->variable->process,
						 data_name(key->entry, origin->variable))),
			 key->entry->id ? CELL_TEXT("global") : CELL_PLACE(origin->site),
			 CELL_NUMBER(key->device->number), CELL_NUMBER(origin->largest),
			 CELL_NUMBER(origin->times),
			 is_timed ? CELL_NUMBER(origin->lifetime) : CELL_BLANK,
			 is_timed ? CELL_NUMBER(origin->longest) : CELL_BLANK,
			 origin->live ? CELL_NUMBER(origin->live) : CELL_BLANK,
			 key->position ? CELL_NUMBER(key->position) : CELL_BLANK);
}

/* They know how often and how large, but not for how long. */
static void take_sums(struct process_tallies *tallies, struct process *process)
{
	TALLY_FOR_EACH(struct origin, origin, &tallies->origins)
		origin->times *= origin->key.entry->id != 0;
	FOR_EACH(const struct whole_sum, sum, process->sums) {
		if (sum->kind != SUM_MAPPINGS)
			continue;

		const struct origin_key key = {
			process_site(process, sum->site), process_site(process, sum->subject),
			process_entry(process, 0), process_device(process, sum->device), 0};
		struct origin *origin = TALLY_GET(&tallies->origins, struct origin, &key);

		origin->site = key.site;
		origin->variable = key.variable;
		origin->times += sum->count;
		origin->largest = MAX(origin->largest, sum->most);
	}
}

void origins_report(struct process_tallies *tallies, struct process *process,
		    struct section *section)
{
	static const struct column columns[] = {
		{"variable", "variable", COLUMN_TEXT, MERGE_KEY},
		{"place", "mapped at", COLUMN_PLACE, MERGE_KEY},
		{"device", "device", COLUMN_INTEGER, MERGE_KEY},
		{"bytes", "size", COLUMN_BYTES, MERGE_MAX},
		{"times", "times", COLUMN_COUNT, MERGE_SUM},
		{"lifetime", "lived", COLUMN_DURATION, MERGE_SUM},
		{"longest", "longest", COLUMN_DURATION, MERGE_MAX},
		{"live", "still live", COLUMN_COUNT, MERGE_SUM},
		{"item", NULL, COLUMN_INTEGER, MERGE_KEY},
		{0},
	};
	struct table *table = section_table(section, "sites", "Mappings, by site", columns);
	struct id_map rows = {0};

	if (process->sums)
		take_sums(tallies, process);
	TALLY_FOR_EACH(const struct origin, origin, &tallies->origins)
		if (origin->times)
			id_map_set(&rows, (uintptr_t)origin, add_origin(table, origin));
	TALLY_FOR_EACH(const struct change, change, &tallies->changes) {
		struct row *row = id_map_get(&rows, (uintptr_t)change->key.origin);

		if (row)
			add_change(row, change);
	}
	id_map_clear(&rows, NULL);
}
