/* The phases that are open, the part of the run that is asked about, and where findings came. */
#include "analysis/model/internal.h"

#include "analysis/util/words.h"

/* A program may put its step's number into the name, or never end a phase. */
#define MOST_NAMES 1000
#define MOST_OPEN 256
#define NAMES_SHOWN 12

/* Where a site's constructs ran; or where steps that may be faults came, by site or by name. */
struct sighting {
	struct sighting_key {
		const void *subject;
		uint64_t is_alarm;
	} key;
	const char *phases[MOST_PHASES];
	bool is_in_part;
	uint64_t mapping;
};

bool phase_holds(const struct phase *phase, const struct thread *thread)
{
	return phase->range || phase->thread == thread ||
	       (!thread->phase_depth && phase->thread->tid == thread->process->pid);
}

const char *phases_innermost(const struct thread *thread)
{
	const GArray *phases = thread->process->phases;

	for (unsigned i = phases->len; i--;)
		if (phase_holds(&g_array_index(phases, struct phase, i), thread))
			return g_array_index(phases, struct phase, i).name;
	return NULL;
}

static const char *name_phase(const struct run *run, const char *name)
{
	const struct model *model = run->model;

	if (g_hash_table_size(model->phase_names) >= MOST_NAMES &&
	    !g_hash_table_contains(model->phase_names, name) &&
	    g_strcmp0(name, model->options->phase) != 0)
		name = "(other phases)";
	name = run_intern(run, *name ? name : UNNAMED);
	g_hash_table_add(model->phase_names, (char *)name);
	return name;
}

static void begin(const struct step *step, const struct event_phase_begin *event)
{
	struct process *process = step->process;
	struct phase phase = {name_phase(process->run, event->name), step->thread, event->range,
			      step->time, .depth = step->thread->phase_depth};

	step->thread->phase_depth += !event->range;
	if (process->phases->len == MOST_OPEN)
		return;
	phase.is_first = !id_map_get(&process->phases_seen, (uintptr_t)phase.name) &&
			 process_is_whole_since(process, 0);
	id_map_set(&process->phases_seen, (uintptr_t)phase.name, process);
	FOR_EACH_ITEM(const struct phase, outer, process->phases)
		phase.is_repeated |= outer->name == phase.name && phase_holds(outer, step->thread);
	g_array_append_val(process->phases, phase);
}

static void end(const struct step *step, uint64_t range)
{
	struct process *process = step->process;
	struct thread *thread = step->thread;

	thread->phase_depth -= !range && thread->phase_depth;
	for (unsigned i = process->phases->len; i--;) {
		const struct phase *phase = &g_array_index(process->phases, struct phase, i);

		if (phase->range == range &&
		    (range || (phase->thread == thread && phase->depth == thread->phase_depth))) {
			NOTIFY(process->run, phase_end, process, phase, step->time);
			g_array_remove_index(process->phases, i);
			return;
		}
	}
}

void phases_take_event(const struct step *step)
{
	if (step->event->type == EVENT_phase_begin)
		begin(step, EVENT_AS(phase_begin, step->event));
	else
		end(step, EVENT_AS(phase_end, step->event)->range);
}

static bool is_in_phase(const struct thread *thread, const char *name)
{
	FOR_EACH_ITEM(const struct phase, phase, thread->process->phases)
		if (phase_holds(phase, thread) && g_str_equal(phase->name, name))
			return true;
	return false;
}

/* A construct is in or out as a whole. */
bool phases_is_in_part(const struct step *step)
{
	const struct run *run = step->process->run;
	const struct options *options = run->model->options;
	const uint64_t time = step->time - run->start;

	if (step->construct->is_open && step->event->type != EVENT_construct_begin)
		return step->construct->is_in_part;
	return time >= options->from && (!options->to || time <= options->to) &&
	       (!options->phase || is_in_phase(step->thread, options->phase));
}

static struct sighting *sight(const struct thread *thread, const void *subject, bool is_alarm,
			      bool is_in_part)
{
	const struct sighting_key key = {subject, is_alarm};
	struct sighting *sighting = TALLY_GET(&thread->process->sightings, struct sighting, &key);
	const char *phase = is_in_part ? phases_innermost(thread) : NULL;

	sighting->is_in_part |= is_in_part;
	for (size_t i = 0; phase && i < MOST_PHASES && sighting->phases[i] != phase; i++) {
		if (!sighting->phases[i]) {
			sighting->phases[i] = phase;
			break;
		}
	}
	return sighting;
}

static bool may_be_fault(const struct event *event)
{
	static const bool is_alarm[EVENT_TYPE_COUNT] = {
		[EVENT_error] = true,
		[EVENT_stale_launch] = true,
		[EVENT_unwritten_read] = true,
		[EVENT_unwritten_copy] = true,
		[EVENT_unfetched_change] = true,
		[EVENT_device_overrun] = true,
		[EVENT_heap_overrun] = true,
		[EVENT_host_release] = true,
		[EVENT_host_pointer] = true,
		[EVENT_stale_host_read] = true,
		[EVENT_bad_address] = true,
		[EVENT_miscompiled_update] = true,
	};

	return is_alarm[event->type] ||
	       (event->type == EVENT_map_miss && EVENT_AS(map_miss, event)->size);
}

static void take_alarm(const struct step *step, bool is_in_part)
{
	const char *name = step->mapping ? mapping_name(step->mapping) : step->variable->name;
	struct sighting *by_name = sight(step->thread, name, true, is_in_part);

	sight(step->thread, step->construct->site, true, is_in_part);
	if (step->mapping && is_in_part && !by_name->mapping) {
		by_name->mapping = step->mapping->id;
		step->mapping->is_suspect = true;
	}
}

void phases_take_step(const struct step *step)
{
	const struct run *run = step->process->run;

	if (may_be_fault(step->event))
		take_alarm(step, run->is_in_part);
	else if (step->event->type == EVENT_construct_begin &&
		 (step->process->phases->len || options_cut_the_run(run->model->options)))
		sight(step->thread, step->construct->site, false, run->is_in_part);
}

void phases_end_all(struct process *process)
{
	FOR_EACH(const struct thread, thread, process->threads)
		if (thread->construct->is_open)
			sight(thread, thread->construct->site, true, thread->construct->is_in_part);
	for (unsigned i = process->phases->len; i--;)
		NOTIFY(process->run, phase_end, process,
		       &g_array_index(process->phases, struct phase, i), process->last_time);
}

static const struct sighting *find_sighting(const struct process *process, const void *subject,
					    bool is_alarm)
{
	const struct sighting_key key = {subject, is_alarm};

	return subject ? tally_find(&process->sightings, &key, sizeof(key)) : NULL;
}

/* How a process ended, and what it lacks, is never outside a part. */
void phases_apply_to_finding(const struct process *process, const struct site *site,
			     const char *variable, struct finding *finding)
{
	const bool is_ending = finding_is(finding, "crash") || finding_is(finding, "hang");
	const struct sighting *by_name = find_sighting(process, variable, true);
	const struct sighting *sighting = (is_ending ? NULL : by_name) ?: find_sighting(process, site, true)
					  ?: find_sighting(process, site, false);
	const char *last_phase =
		is_ending && process->crash.thread ? phases_innermost(process->crash.thread) : NULL;

	if (last_phase)
		finding_add_phase(finding, last_phase);
	for (size_t i = 0; sighting && !last_phase && i < MOST_PHASES && sighting->phases[i]; i++)
		finding_add_phase(finding, sighting->phases[i]);
	finding->is_outside_part = sighting && !sighting->is_in_part && !is_ending;
	finding->mapping = by_name ? by_name->mapping : 0;
	finding->mapping_process = finding->processes->pdata[0];
}

void finding_set_mapping(struct finding *finding, const struct mapping *mapping)
{
	g_ptr_array_set_size(finding->phases, 0);
	if (mapping->phase)
		finding_add_phase(finding, mapping->phase);
	finding->is_outside_part = !mapping->is_in_part;
	finding->mapping = mapping->id;
}

json_t *site_phases(const struct site *site)
{
	const struct sighting *sighting = find_sighting(site->process, site, false);
	json_t *phases = json_object();

	for (size_t i = 0; sighting && i < MOST_PHASES && sighting->phases[i]; i++)
		json_object_set_new_nocheck(phases, sighting->phases[i], json_null());
	return phases;
}

static int compare_names(const void *a, const void *b)
{
	return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}

static void report_unknown(const struct run *run, struct report *report)
{
	const struct model *model = run->model;
	unsigned count;

	if (!model->options->phase ||
	    g_hash_table_contains(model->phase_names, model->options->phase))
		return;

	g_autofree const char **names =
		(const char **)g_hash_table_get_keys_as_array(model->phase_names, &count);

	qsort(names, count, sizeof(*names), compare_names);

	g_autofree char *list = words_list(names, count, NAMES_SHOWN);

	if (!report->is_complete)
		report->failure = g_strdup_printf(
			"the trace is incomplete, and no phase '%s' begins in what it holds%s%s",
			model->options->phase, count ? "; it has " : "", list);
	else
		report->failure = g_strdup_printf(
			"the run has no phase '%s'; %s%s", model->options->phase,
			count ? "it has " : "mark phases with NVTX or <offtrace.h>", list);
}

void phases_report_part(const struct run *run, struct report *report)
{
	const struct options *options = run->model->options;

	if (!options_cut_the_run(options))
		return;

	g_autoptr(GString) part = g_string_new("what happened");

	if (options->phase)
		g_string_append_printf(part, " in the phase '%s'", options->phase);
	if (options->from)
		g_string_append_printf(part, " from %s", DURATION_TEXT(options->from));
	if (options->to)
		g_string_append_printf(part, " up to %s", DURATION_TEXT(options->to));
	report_add_caveat(report, PART_CAVEAT "%s.", part->str);
	if (!run->totals.events)
		report_add_hint(report, "Nothing happened in that part. The run lasted %s.",
				DURATION_TEXT(run->now - run->start));
	report_unknown(run, report);
}
