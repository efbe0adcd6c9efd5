/* Finds out why an item did not find the mapping that it needed. */
#include "analysis/checks/lifetimes/absences.h"

#include <string.h>

static struct related_mapping related_of(const struct mapping *mapping)
{
	return (struct related_mapping){mapping->site,	mapping->variable, NULL,
					mapping->entry, mapping->device,   mapping->host,
					mapping->size};
}

static struct related_mapping related_of_release(const struct release *release)
{
	const struct origin *origin = release->origin;

	return (struct related_mapping){origin->key.site,  origin->variable,   release->site,
					origin->key.entry, origin->key.device, release->host,
					release->size};
}

/* Strings are interned, and each clause has its own site for a variable. */
static bool is_same_declaration(const struct site *a, const struct site *b)
{
	return a->line && a->line == b->line && a->file == b->file;
}

/* `a`, `a[0:5]` and `a[5:5]` are of one variable; so are `m.a` and `m.a[1]`, but not `m.b`. */
static bool is_same_variable(const struct site *a, const struct site *b)
{
	const size_t stem = strcspn(a->name, "[");

	return is_same_declaration(a, b) && stem == strcspn(b->name, "[") &&
	       strncmp(a->name, b->name, stem) == 0;
}

static bool is_same_data(const struct absence *absence, const struct origin *origin)
{
	return origin->key.site == absence->key.site ||
	       is_same_declaration(absence->key.variable, origin->variable);
}

/* The latest; but a region that maps and releases for itself hides the directive that matters. */
static const struct release *find_release(const struct lifetimes *self,
					  const struct absence *absence)
{
	const struct release *found = NULL;

	for (uint64_t age = 1; age <= MIN(self->release_count, REMEMBERED_RELEASES); age++) {
		const struct release *release =
			&self->releases[(self->release_count - age) % REMEMBERED_RELEASES];

		if (release->origin->key.device != absence->key.device ||
		    !touches(absence, release->host, release->size))
			continue;
		if (!release->is_by_region)
			return !found || is_same_data(absence, release->origin) ? release : found;
		found = found ?: release;
	}
	return found;
}

static const struct mapping *find_elsewhere(const struct process *process,
					    const struct absence *absence)
{
	FOR_EACH_QUEUED(const struct mapping, mapping, process->mappings)
		if (mapping->device != absence->key.device && mapping->device->number >= 0 &&
		    touches(absence, mapping->host, mapping->size))
			return mapping;
	return NULL;
}

/* The rows of a table of pointers are many mappings, but one line. */
static void add_other(struct absence *absence, struct related_mapping related)
{
	for (unsigned i = 0; i < absence->other_count; i++)
		if (absence->others[i].site == related.site)
			return;
	if (absence->other_count < MAX_OTHERS)
		absence->others[absence->other_count++] = related;
}

/* Other mappings in the section's way, and other sections of its variable. */
static void find_neighbours(struct absence *absence, const struct step *step)
{
	FOR_EACH_QUEUED(const struct mapping, mapping, step->process->mappings) {
		if (mapping == step->mapping || mapping->device != absence->key.device ||
		    mapping->kind == MAPPING_pointer)
			continue;
		if (step->mapping ? touches(absence, mapping->host, mapping->size)
				  : is_same_variable(absence->key.variable, mapping->variable))
			add_other(absence, related_of(mapping));
	}
}

/* Where it was both released here and mapped elsewhere, the later of the two is the reason. */
static enum reason explain_by_related(const struct lifetimes *self, struct absence *absence,
				      const struct process *process)
{
	const struct mapping *elsewhere =
		absence->key.device->number >= 0 ? find_elsewhere(process, absence) : NULL;
	const struct release *release = find_release(self, absence);

	if (elsewhere && release && (release->is_by_region || release->time < elsewhere->begin)) {
		if (is_same_data(absence, release->origin))
			add_other(absence, related_of_release(release));
		release = NULL;
	}
	if (release) {
		absence->related = related_of_release(release);
		if (elsewhere)
			add_other(absence, related_of(elsewhere));
		return REASON_RELEASED;
	}
	if (!elsewhere)
		return REASON_UNKNOWN;
	absence->related = related_of(elsewhere);
	return REASON_OTHER_DEVICE;
}

static bool knows_every_mapping(const struct lifetimes *self, const struct process *process)
{
	return process->level == LEVEL_ARGUMENT && process_is_whole_since(process, 0) &&
	       !process->forked_from && self->release_count <= REMEMBERED_RELEASES;
}

static enum reason explain(const struct lifetimes *self, struct absence *absence,
			   const struct step *step)
{
	find_neighbours(absence, step);
	if (step->mapping) {
		absence->related = related_of(step->mapping);
		return REASON_PARTLY_MAPPED;
	}

	const enum reason reason = explain_by_related(self, absence, step->process);

	return reason == REASON_UNKNOWN && knows_every_mapping(self, step->process)
		       ? REASON_NEVER_MAPPED
		       : reason;
}

static void await_mapping(struct process_tallies *tallies, struct absence *absence)
{
	if (tallies->awaited_count < AWAITED_ABSENCES)
		tallies->awaited[tallies->awaited_count++] = absence;
}

void absences_take_creation(struct process_tallies *tallies, const struct step *step)
{
	const struct mapping *mapping = step->mapping;

	for (unsigned i = tallies->awaited_count; i--;) {
		struct absence *absence = tallies->awaited[i];

		if (absence->key.device == mapping->device &&
		    touches(absence, mapping->host, mapping->size)) {
			absence->mapped_later = mapping->site;
			tallies->awaited[i] = tallies->awaited[--tallies->awaited_count];
		}
	}
}

static bool asks_for_copy(const struct step *step, uint32_t type)
{
	const struct construct *construct = step->construct;

	if (construct->is_open && construct->kind == CONSTRUCT_update)
		return type & (MAP_TO | MAP_FROM);
	return (!construct->is_open || construct->kind == CONSTRUCT_exit_data) && type & MAP_FROM;
}

/* With `present` an error follows, and a pointer's own miss says nothing of its data. */
static bool is_lost_copy(const struct step *step, const struct event_map_miss *miss)
{
	return miss->size && miss->reason != MISS_unified && asks_for_copy(step, miss->type) &&
	       !(miss->type & (MAP_PRESENT | MAP_POINTER | MAP_ATTACH | MAP_DESCRIPTOR)) &&
	       !(step->process->requirements & REQUIRES_UNIFIED_SHARED_MEMORY);
}

void absences_take_miss(void *data, const struct step *step)
{
	const struct lifetimes *self = data;
	const struct event_map_miss *miss = EVENT_AS(map_miss, step->event);
	const struct construct *construct = step->construct;

	if (!is_lost_copy(step, miss))
		return;

	const struct absence_key key = {construct->site, step->variable, construct->device,
					ABSENCE_UPDATE_UNMAPPED};
	struct process_tallies *tallies = process_slot(step->process, self->slot);
	struct absence *absence = TALLY_GET(&tallies->absences, struct absence, &key);

	if (!absence->times) {
		absence->host = miss->host;
		absence->size = miss->size;
		absence->type = miss->type;
		absence->is_update = construct->kind == CONSTRUCT_update;
		absence->reason = explain(self, absence, step);
		if (absence->reason < REASON_PARTLY_MAPPED)
			await_mapping(tallies, absence);
	}
	/* A mapper's components are one directive. */
	absence->times += !absence->times || absence->last_construct != construct->begin;
	absence->last_construct = construct->begin;
}

void absences_take_error(void *data, const struct step *step)
{
	const struct lifetimes *self = data;
	const struct event_error *error = EVENT_AS(error, step->event);

	if (error->kind != ERROR_overlap && error->kind != ERROR_not_present)
		return;

	const struct absence_key key = {process_site(step->process, error->site), step->variable,
					process_device(step->process, error->device),
					error->kind == ERROR_overlap ? ABSENCE_MAPPING_OVERLAP
								     : ABSENCE_NOT_PRESENT};
	struct process_tallies *tallies = process_slot(step->process, self->slot);
	struct absence *absence = TALLY_GET(&tallies->absences, struct absence, &key);

	if (absence->times++)
		return;
	absence->host = error->host;
	absence->size = error->size;
	absence->reason = explain(self, absence, step);
}

/* Where the trace lacks the mapping's own events, the dump after the error describes it. */
void absences_take_state(struct process_tallies *tallies, const struct step *step)
{
	const size_t count = tally_count(&tallies->absences);
	struct absence *absence = count ? tally_at(&tallies->absences, count - 1) : NULL;
	const struct mapping *mapping = step->mapping;

	if (!absence || absence->key.kind == ABSENCE_UPDATE_UNMAPPED ||
	    step->thread->dump_cause != STATE_error || mapping_is_whole(mapping) ||
	    !touches(absence, mapping->host, mapping->size))
		return;
	if (mapping->device == absence->key.device)
		absence->reason = REASON_PARTLY_MAPPED;
	else if (absence->reason != REASON_PARTLY_MAPPED)
		absence->reason = REASON_OTHER_DEVICE;
	else
		return;
	absence->related = related_of(mapping);
}
