/* transfer-race: a copy and another thread's kernel were under way together on the same bytes. */
#include "analysis/checks/globals/state.h"

/* These keep a step's cost bounded beside a mapper over a long array, or very many threads. */
#define COMPARED_LIMIT 256
#define POINTER_DEPTH_LIMIT 8

struct transfer_race {
	struct race_key {
		const struct site *copy_site, *variable;
		const struct entry *kernel, *global;
		uint64_t certainty;
	} key;
	uint64_t count, bytes;
	enum direction direction;
	struct trail copier, launcher;
};

static enum certainty item_conflict(const struct item *item, const struct operation *copy)
{
	const struct mapping *mapping = item->mapping;

	if (!mapping || mapping->device != copy->device)
		return CERTAINLY_NOT;

	/* A bare pointer lets the kernel use any part of its mapping. */
	const uint64_t size = item->size ? item->size : mapping->size;
	const uint64_t begin =
		mapping->device_address + (item->size ? item->host - mapping->host : 0);

	if (!ranges_overlap(begin, size, copy->device_address, copy->size))
		return CERTAINLY_NOT;
	if (copy->direction == DIRECTION_from_device &&
	    (item->type & (MAP_TO | MAP_FROM)) == MAP_TO)
		return PERHAPS;
	/* Copying a halo while a kernel works on the interior is correct, and looks the same. */
	return copy->device_address <= begin && begin - copy->device_address + size <= copy->size
		       ? CERTAINLY
		       : PERHAPS;
}

static enum certainty global_conflict(const struct globals *globals, const struct construct *region,
				      const struct operation *copy)
{
	const struct mapping *mapping = copy->mapping;

	if (!mapping || mapping->kind != MAPPING_global)
		return CERTAINLY_NOT;

	const enum certainty use =
		kernel_uses_global(&globals->uses, region->kernel, mapping_global(mapping));

	return copy->size >= mapping->size ? use : MIN(use, PERHAPS);
}

static bool names_mapping(const struct globals *globals, const struct construct *region,
			  const struct mapping *mapping)
{
	for (size_t i = 0; i < MIN(region->item_count, COMPARED_LIMIT); i++) {
		if (region->items[i].mapping == mapping)
			return true;
	}
	return mapping->kind == MAPPING_global &&
	       kernel_uses_global(&globals->uses, region->kernel, mapping_global(mapping));
}

/* Whether the kernel can get at the mapping only by following attached pointers. */
static bool reaches_by_pointer(const struct globals *globals, const struct construct *region,
			       const struct mapping *mapping)
{
	if (!mapping || names_mapping(globals, region, mapping))
		return false;
	for (unsigned depth = 0; depth < POINTER_DEPTH_LIMIT; depth++) {
		const struct globals_mapping *state = mapping_slot(mapping, globals->slot);

		mapping = process_mapping(globals->process, state->holder);
		if (!mapping)
			break;
		if (names_mapping(globals, region, mapping))
			return true;
	}
	return false;
}

static enum certainty conflict(const struct globals *globals, const struct construct *region,
			       const struct operation *copy)
{
	enum certainty certainty = global_conflict(globals, region, copy);

	for (size_t i = 0; i < MIN(region->item_count, COMPARED_LIMIT); i++) {
		const enum certainty by_item = item_conflict(&region->items[i], copy);

		certainty = MAX(certainty, by_item);
	}
	if (certainty == CERTAINLY_NOT && reaches_by_pointer(globals, region, copy->mapping))
		return PERHAPS;
	return certainty;
}

static bool is_unordered_copy(const struct operation *copy, const struct construct *region)
{
	return copy->kind == OPERATION_COPY && copy->device == region->device &&
	       (copy->cause == CAUSE_update || copy->cause == CAUSE_always ||
		copy->cause == CAUSE_api);
}

static void compare(struct globals *globals, const struct operation *copy,
		    const struct thread *launcher)
{
	const struct construct *region = &launcher->outermost;

	if (!is_unordered_copy(copy, region))
		return;

	const bool is_global = copy->mapping && copy->mapping->kind == MAPPING_global;
	const struct race_key key = {copy->site, copy->variable, region->kernel,
				     is_global ? copy->mapping->entry : NULL,
				     conflict(globals, region, copy)};
	const bool is_pending_race = is_global && began_early(globals, region) &&
				     began_early(globals, copy->thread->construct);

	if (key.certainty == CERTAINLY_NOT || is_pending_race ||
	    !process_is_whole_since(globals->process, MIN(region->begin, copy->issued)))
		return;

	struct transfer_race *race =
		TALLY_GET(&globals->transfer_races, struct transfer_race, &key);

	race->bytes = add_capped(race->bytes, copy->size);
	if (race->count++)
		return;
	race->direction = copy->direction;
	race->copier = *globals_trail(globals, copy->thread);
	race->launcher = *globals_trail(globals, launcher);
}

static bool is_running_kernel(const struct thread *thread)
{
	const struct construct *region = &thread->outermost;

	return region->is_open && region->has_launched &&
	       (region->launch.kind == OPERATION_KERNEL || region->queued_count);
}

static void mark_busy(struct globals *globals, struct thread *thread)
{
	GList *link = &globals_thread(globals, thread)->busy_link;

	if (link->data)
		return;
	link->data = thread;
	g_queue_push_head_link(&globals->busy_threads, link);
}

void transfer_race_end_construct(struct globals *globals, const struct step *step)
{
	GList *link = &globals_thread(globals, step->thread)->busy_link;

	if (!link->data || step->construct->outer)
		return;
	g_queue_unlink(&globals->busy_threads, link);
	link->data = NULL;
}

/* The copy that this step began. */
static const struct operation *latest_copy(const struct step *step)
{
	const struct construct *construct = step->construct;

	return construct->queued_count ? &construct->queued[construct->queued_count - 1]
				       : &step->thread->copy;
}

void transfer_race_check_copy(struct globals *globals, const struct step *step)
{
	const GList *link = globals->busy_threads.head;

	for (unsigned i = 0; link && i < COMPARED_LIMIT; link = link->next, i++) {
		if (link->data != step->thread && is_running_kernel(link->data))
			compare(globals, latest_copy(step), link->data);
	}
	mark_busy(globals, step->thread);
}

static void compare_copies(struct globals *globals, const struct thread *copier,
			   const struct thread *launcher)
{
	const struct construct *construct = copier->construct;

	compare(globals, &copier->copy, launcher);
	for (size_t i = 0; i < MIN(construct->queued_count, COMPARED_LIMIT); i++)
		compare(globals, &construct->queued[i], launcher);
}

void transfer_race_check_launch(struct globals *globals, const struct step *step)
{
	const GList *link = step->thread->outermost.is_open ? globals->busy_threads.head : NULL;

	for (unsigned i = 0; link && i < COMPARED_LIMIT; link = link->next, i++) {
		if (link->data != step->thread)
			compare_copies(globals, link->data, step->thread);
	}
	mark_busy(globals, step->thread);
}

void transfer_race_attach(struct globals *globals, const struct step *step)
{
	const struct event_map_attach *event = EVENT_AS(map_attach, step->event);
	const struct mapping *pointee = process_mapping(step->process, event->pointee);

	if (pointee)
		((struct globals_mapping *)mapping_slot(pointee, globals->slot))->holder =
			event->mapping;
}

static void report_race(const struct globals *globals, const struct transfer_race *race,
			struct report *report)
{
	const struct race_key *key = &race->key;
	const char *name = key->global && !*key->variable->name ? key->global->name
								: variable_name(key->variable);
	const char *direction = race->direction == DIRECTION_from_device ? "from" : "to";
	const char *verb = key->certainty == CERTAINLY ? "uses" : "may use";
	struct finding *finding =
		finding_new("transfer-race", globals->process, key->copy_site, name,
			    "%s was copied %s the device during another thread's kernel that %s it",
			    name, direction, verb);

	sources_add_kernel(globals->process, finding, key->kernel, "thread %u was running %s",
			   race->launcher.thread->tid, key->kernel->name);
	finding_add_site(finding, key->copy_site, "thread %u copied %s meanwhile",
			 race->copier.thread->tid, name);
	finding_set_fix(finding,
			"order the two with depend clauses, a taskwait or a barrier; if they use "
			"different parts, map just the kernel's part on its directive");
	if (key->certainty == PERHAPS)
		finding->severity = SEVERITY_NOTE;
	finding->count = race->count;
	finding->bytes = race->bytes;
	finding->detail = trails_side_by_side(&race->launcher, &race->copier);
	report_add_finding(report, finding);
}

void transfer_race_report(struct globals *globals, struct report *report)
{
	for (size_t i = 0; i < tally_count(&globals->transfer_races); i++)
		report_race(globals, tally_at(&globals->transfer_races, i), report);
	tally_clear(&globals->transfer_races);
}
