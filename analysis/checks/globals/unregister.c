/* use-after-unregister: a region ran, or began, after dlclose had let go of its library. */
#include <signal.h>

#include "analysis/checks/globals/state.h"

#define NAMED_KERNEL_LIMIT 8
/* A crash that comes later than this after a dlclose, and after other constructs, is another
 * matter. */
#define SUSPICIOUS_SPAN (1000 * 1000 * 1000ULL)

enum timing {
	CLOSED_UNDER_IT,
	BEGUN_AFTER_CLOSING,
	REFUSED_BY_RUNTIME,
};

struct late_launch {
	struct late_key {
		const struct entry *kernel;
		const struct site *site;
		uint64_t timing;
	} key;
	uint64_t count;
	struct trail launcher, closer;
};

static void add_late_launch(struct globals *globals, const struct thread *launcher,
			    struct late_key key)
{
	const struct thread *closer = id_map_get(&globals->closers, key.kernel->library->id);
	struct late_launch *late = TALLY_GET(&globals->late_launches, struct late_launch, &key);

	if (late->count++)
		return;
	late->launcher = *globals_trail(globals, launcher);
	/* Where constructs were not recorded, the trail may be empty. */
	late->launcher.thread = launcher;
	if (closer && closer != launcher)
		late->closer = *globals_trail(globals, closer);
}

void unregister_check_threads(struct globals *globals, const struct step *step)
{
	const uint32_t library = EVENT_AS(library_unregister, step->event)->library;

	if (step->in_dump || !library)
		return;
	id_map_set(&globals->closers, library, step->thread);
	FOR_EACH(const struct thread, thread, step->process->threads) {
		const struct construct *region = &thread->outermost;

		if (thread != step->thread && region->is_open &&
		    region->kernel->library->id == library &&
		    process_is_whole_since(step->process, region->begin))
			add_late_launch(
				globals, thread,
				(struct late_key){region->kernel, region->site, CLOSED_UNDER_IT});
	}
}

/* The closing thread itself still runs the library's destructors, which may offload and wait. */
void unregister_check_construct(struct globals *globals, const struct step *step)
{
	const struct construct *region = step->construct;
	const struct library *library = region->kernel->library;

	globals->last_construct_begin = step->time;
	if (library->unregistered && !library->gone &&
	    id_map_get(&globals->closers, library->id) != step->thread)
		add_late_launch(
			globals, step->thread,
			(struct late_key){region->kernel, region->site, BEGUN_AFTER_CLOSING});
}

void unregister_take_error(struct globals *globals, const struct step *step)
{
	const struct event_error *event = EVENT_AS(error, step->event);

	if (event->kind == ERROR_closed_library)
		add_late_launch(globals, step->thread,
				(struct late_key){process_entry(step->process, event->entry),
						  process_site(step->process, event->site),
						  REFUSED_BY_RUNTIME});
}

static bool is_unfinished(const struct late_launch *late)
{
	const struct construct *region = &late->launcher.thread->outermost;

	return region->is_open && region->kernel == late->key.kernel;
}

static bool is_fault(const struct process *process, const struct late_launch *late)
{
	if (late->key.timing == REFUSED_BY_RUNTIME)
		return true;
	/* One that ended may have been a destructor's own nowait region or team. */
	if (late->key.timing == BEGUN_AFTER_CLOSING && !is_unfinished(late))
		return false;
	return library_was_closed(late->key.kernel->library, process);
}

static void report_late_launch(const struct globals *globals, const struct late_launch *late,
			       struct report *report)
{
	const struct entry *kernel = late->key.kernel;
	const bool was_running = late->key.timing == CLOSED_UNDER_IT;
	struct finding *finding = finding_new(
		"use-after-unregister", globals->process, late->key.site, NULL,
		"%s was closed %s its region %s %s",
		kernel->id ? kernel->library->name : "a library", was_running ? "while" : "before",
		kernel->name, was_running ? "ran" : "began");

	finding_add_site(finding, late->key.site, "thread %u %s this region",
			 late->launcher.thread->tid, was_running ? "was in" : "began");
	if (late->closer.thread) {
		finding_add_file(finding, kernel->library->path, 0, "closed by thread %u",
				 late->closer.thread->tid);
		finding->detail = trails_side_by_side(&late->launcher, &late->closer);
	}
	finding_set_fix(finding, "before dlclose, join the threads that use the library and "
				 "taskwait for its nowait regions; or open it with RTLD_NODELETE");
	finding->count = late->count;
	report_add_finding(report, finding);
}

/* A call into unmapped code dies at once, outside every construct. */
static bool died_in_host_code(const struct process *process)
{
	return !process_is_in_construct(process) && process->ending == ENDING_SIGNAL &&
	       process->signal == SIGSEGV && process->level != LEVEL_LIFECYCLE;
}

/* The last library that was closed shortly before the end, or NULL. */
static const struct library *last_closed(const struct globals *globals)
{
	const struct process *process = globals->process;
	const struct library *last = NULL;

	FOR_EACH(const struct library, library, process->libraries)
		if (library_was_closed(library, process) &&
		    (!last || library->unregistered > last->unregistered))
			last = library;
	return last && (last->unregistered >= globals->last_construct_begin ||
			last->unregistered + SUSPICIOUS_SPAN >= process->last_time)
		       ? last
		       : NULL;
}

/* Such a call never reaches the runtime, so the trace cannot prove it. */
static void report_stale_call(const struct globals *globals, const struct library *library,
			      struct report *report)
{
	const GPtrArray *entries = globals->process->entries;
	const struct thread *closer = id_map_get(&globals->closers, library->id);
	struct finding *finding = finding_new(
		"use-after-unregister", globals->process, NULL, NULL,
		"the program may have called into %s after closing it: it then died in host code",
		library->name);

	for (unsigned i = 0; i < entries->len && finding->locations->len < NAMED_KERNEL_LIMIT;
	     i++) {
		const struct entry *entry = g_ptr_array_index(entries, i);

		if (entry->kind == ENTRY_kernel && entry->library == library)
			sources_add_kernel(globals->process, finding, entry,
					   "region %s went with the library", entry->name);
	}
	if (closer)
		finding_add_file(finding, library->path, 0, "closed by thread %u", closer->tid);
	finding_set_fix(
		finding,
		"call dlclose after the last use of the library's functions; after another dlopen, call dlsym again");
	finding->severity = SEVERITY_NOTE;
	report_add_finding(report, finding);
}

void unregister_report(struct globals *globals, struct report *report)
{
	const struct library *suspect =
		died_in_host_code(globals->process) ? last_closed(globals) : NULL;

	TALLY_FOR_EACH(const struct late_launch, late, &globals->late_launches) {
		if (is_fault(globals->process, late)) {
			report_late_launch(globals, late, report);
			suspect = NULL;
		}
	}
	if (suspect)
		report_stale_call(globals, suspect, report);
	tally_clear(&globals->late_launches);
	id_map_clear(&globals->closers, NULL);
}
