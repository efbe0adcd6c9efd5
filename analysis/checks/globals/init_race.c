/*
 * pending-globals-race. A runtime is at fault if it initialises an image twice, or lets a thread
 * use one too soon. A program is if it has an update and a kernel waiting for the same
 * initialisation.
 */
#include "analysis/checks/globals/state.h"

/* Past this many of a kind, each pair of which is compared, more would tell nothing new. */
#define EARLY_STEP_LIMIT 256

enum violation {
	VIOLATION_TWICE,
	VIOLATION_LAUNCH,
	VIOLATION_COPY,
};

struct broken_init {
	struct broken_init_key {
		const struct load *load;
		uint64_t violation;
	} key;
	uint64_t count;
	const struct site *init_site, *site;
	const struct entry *entry; /* The kernel or global that was used. */
	struct trail initialiser, offender;
};

/* A copy of a global, or a launch, by a construct that began while the globals were pending. */
struct early_step {
	struct early_key {
		const struct load *load;
		const struct thread *thread;
		const struct entry *entry;
		uint64_t begin; /* Of the construct. */
	} key;
	uint64_t time;
	const struct site *site;
	bool is_to_device;
	/* Of a launch: a global that its clauses name, so that it may get the address. */
	const struct entry *mapped_global;
	struct trail trail;
};

static void add_violation(struct globals *globals, const struct step *step,
			  struct broken_init_key key, const struct entry *entry)
{
	struct broken_init *broken = TALLY_GET(&globals->broken_inits, struct broken_init, &key);

	if (broken->count++)
		return;
	broken->init_site = key.load->site;
	broken->site = step->construct->site;
	broken->entry = entry;
	broken->initialiser = *globals_trail(globals, key.load->initialiser);
	broken->offender = *globals_trail(globals, step->thread);
}

void init_race_check_init(struct globals *globals, const struct step *step)
{
	const struct event_globals_init_begin *event = EVENT_AS(globals_init_begin, step->event);
	const struct load *load = loads_get(globals, event->device, event->image);

	if (!step->in_dump && load->initialiser && !load->unloaded &&
	    process_is_whole_since(step->process, load->init_begin))
		add_violation(globals, step, (struct broken_init_key){load, VIOLATION_TWICE}, NULL);
}

/* A device constructor may itself call the runtime. */
static bool is_unready_for(const struct load *load, const struct thread *thread)
{
	if (thread == load->initialiser)
		return false;
	return (!load->init_end || (load->constructors_begin && !load->constructors_end)) &&
	       process_is_whole_since(thread->process, load->init_begin);
}

/* A construct waits for every pending image, not only for its own. */
static bool had_to_wait(const struct globals *globals, const struct step *step,
			const struct load *load)
{
	return step->construct->begin <=
	       MAX(load->init_end, globals_thread(globals, step->thread)->last_init_step);
}

/* Returns the record of an early step, for the caller to complete; else NULL. */
static struct early_step *check_use(struct globals *globals, const struct step *step,
				    struct early_key key, enum violation violation)
{
	struct tally *steps =
		violation == VIOLATION_COPY ? &globals->early_updates : &globals->early_launches;

	if (!key.load || !key.load->initialiser)
		return NULL;
	if (is_unready_for(key.load, step->thread)) {
		add_violation(globals, step, (struct broken_init_key){key.load, violation},
			      key.entry);
		return NULL;
	}
	if (!had_to_wait(globals, step, key.load) || tally_count(steps) >= EARLY_STEP_LIMIT)
		return NULL;

	struct early_step *early = TALLY_GET(steps, struct early_step, &key);

	early->time = step->time;
	early->site = step->construct->site;
	early->trail = *globals_trail(globals, step->thread);
	return early;
}

void init_race_check_copy(struct globals *globals, const struct step *step)
{
	if (!began_early(globals, step->construct))
		return;

	const struct mapping *mapping = step->mapping;
	const struct early_key key = {
		loads_get(globals, mapping->device->number, mapping->image->id), step->thread,
		mapping->entry, step->construct->begin};
	struct early_step *early = check_use(globals, step, key, VIOLATION_COPY);

	if (early && EVENT_AS(transfer, step->event)->direction == DIRECTION_to_device)
		early->is_to_device = true;
}

static const struct load *load_of_kernel(const struct globals *globals,
					 const struct construct *construct)
{
	for (size_t i = tally_count(&globals->loads); i-- > 0;) {
		const struct load *load = tally_at(&globals->loads, i);

		if (load->key.device == construct->device && load->key.image->is_defined &&
		    load->key.image->library == construct->kernel->library)
			return load;
	}
	return NULL;
}

void init_race_check_launch(struct globals *globals, const struct step *step)
{
	const struct construct *construct = step->construct;

	if (!began_early(globals, construct))
		return;

	const struct early_key key = {load_of_kernel(globals, construct), step->thread,
				      construct->kernel, construct->begin};
	struct early_step *early = check_use(globals, step, key, VIOLATION_LAUNCH);

	for (size_t i = 0; early && i < construct->item_count; i++) {
		const struct mapping *mapping = construct->items[i].mapping;

		if (mapping && mapping->kind == MAPPING_global)
			early->mapped_global = mapping->entry;
	}
}

static void report_violation(const struct globals *globals, const struct broken_init *broken,
			     struct report *report)
{
	const struct load_key *where = &broken->key.load->key;
	const bool is_copy = broken->key.violation == VIOLATION_COPY;
	const char *name = broken->entry ? broken->entry->name : NULL;
	struct finding *finding = finding_new(
		"pending-globals-race", globals->process, broken->site, is_copy ? name : NULL,
		"the globals of %s were %s on device %d", where->image->library->name,
		name ? "used before their initialisation had ended" : "initialised twice",
		where->device->number);

	finding_add_site(finding, broken->init_site, "thread %u began to initialise them",
			 broken->initialiser.thread->tid);
	if (name)
		finding_add_site(finding, broken->site, "thread %u did not wait, and %s %s",
				 broken->offender.thread->tid, is_copy ? "copied" : "launched",
				 name);
	else
		finding_add_site(finding, broken->site, "thread %u initialised them again",
				 broken->offender.thread->tid);
	finding_set_fix(finding, "the runtime is at fault; to avoid it, run an empty target region "
				 "on this device before other threads offload");
	finding->count = broken->count;
	finding->cause = broken->key.violation;
	finding->detail = trails_side_by_side(&broken->initialiser, &broken->offender);
	report_add_finding(report, finding);
}

static enum certainty conflict(const struct globals *globals, const struct early_step *update,
			       const struct early_step *launch)
{
	const struct global global = {update->key.load->key.image, update->key.entry->id, 0};

	if (update->key.load != launch->key.load || update->key.thread == launch->key.thread ||
	    update->key.begin > launch->time || launch->key.begin > update->time)
		return CERTAINLY_NOT;

	const enum certainty use =
		launch->mapped_global == update->key.entry
			? CERTAINLY
			: kernel_uses_global(&globals->uses, launch->key.entry, global);

	/* A copy to the host conflicts only with a kernel that writes, which no image tells. */
	return update->is_to_device ? use : MIN(use, PERHAPS);
}

static void report_pair(const struct globals *globals, const struct early_step *update,
			const struct early_step *launch, struct report *report)
{
	const enum certainty certainty = conflict(globals, update, launch);

	if (certainty == CERTAINLY_NOT)
		return;

	const char *name = global_name(globals->process, update->key.entry->symbol);
	const char *verb = certainty == CERTAINLY ? "uses"
			   : update->is_to_device ? "may use"
						  : "may write";
	struct finding *finding = finding_new(
		"pending-globals-race", globals->process, update->site, name,
		"the update of %s and a kernel that %s it both began while the globals were pending on device %d, so either may go first",
		name, verb, update->key.load->key.device->number);

	finding_add_site(finding, update->site, "thread %u updated %s", update->key.thread->tid,
			 name);
	sources_add_kernel(globals->process, finding, launch->key.entry,
			   "thread %u launched %s, which %s it", launch->key.thread->tid,
			   launch->key.entry->name, verb);
	finding_set_fix(finding, "order the update and the kernel with a join, a barrier or depend "
				 "clauses, or update before the threads start");
	if (certainty == PERHAPS)
		finding->severity = SEVERITY_NOTE;
	finding->detail = trails_side_by_side(&update->trail, &launch->trail);
	report_add_finding(report, finding);
}

void init_race_report(struct globals *globals, struct report *report)
{
	TALLY_FOR_EACH(const struct broken_init, broken, &globals->broken_inits)
		report_violation(globals, broken, report);
	TALLY_FOR_EACH(const struct early_step, update, &globals->early_updates)
		TALLY_FOR_EACH(const struct early_step, launch, &globals->early_launches)
			report_pair(globals, update, launch, report);
	tally_clear(&globals->broken_inits);
	tally_clear(&globals->early_updates);
	tally_clear(&globals->early_launches);
}
