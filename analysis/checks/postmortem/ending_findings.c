/* The findings crash and hang. */
#include <signal.h>

#include "analysis/checks/postmortem/final_state.h"
#include "analysis/util/words.h"

#define NAMED_THREAD_LIMIT 16
#define NAMED_POINTER_LIMIT 4
/* A thread that is merely off the processor pauses for less. */
#define SHORTEST_STALL (100 * 1000 * 1000ULL)

static void add_activity(const struct final_state *state, const struct activity *activity,
			 struct finding *finding)
{
	const uint64_t age = state_end_time(state) - activity->since;
	g_autofree char *role =
		activity->kind == ACTIVITY_NONE
			? g_strdup_printf("thread %u had left this, its last construct",
					  activity->thread->tid)
			: g_strdup_printf("thread %u was %s", activity->thread->tid,
					  activity->text);
	const char *span = finding_is(finding, "hang") ? DURATION_TEXT(age) : "";
	const char *separator = *span ? ", for " : "";
	const struct entry *region = activity->construct->kernel;

	if (region->id && !activity->site->line)
		sources_add_kernel(state->process, finding, region, "%s%s%s", role, separator,
				   span);
	else
		finding_add_site(finding, activity->site, "%s%s%s", role, separator, span);
}

/* The threads with something in flight; failing those, the one that was active last. */
static void add_activities(const struct final_state *state, struct finding *finding)
{
	for (unsigned i = 0; i < MIN(state->activities->len, NAMED_THREAD_LIMIT); i++) {
		const struct activity *activity = state_activity(state, i);

		if (activity->kind != ACTIVITY_NONE || (!i && activity->site->id))
			add_activity(state, activity, finding);
	}
}

/* Returns the first pointer that the kernel got without a mapping, or NULL. */
static const char *add_unmapped_pointers(const struct activity *activity, struct finding *finding)
{
	const struct construct *construct = activity->construct;
	const char *first = NULL;
	unsigned count = 0;

	if (activity->kind != ACTIVITY_KERNEL ||
	    (activity->thread->process->requirements & REQUIRES_UNIFIED_SHARED_MEMORY))
		return NULL;
	for (size_t i = 0; i < construct->item_count && count < NAMED_POINTER_LIMIT; i++) {
		const struct item *item = &construct->items[i];

		if (item->event != EVENT_map_miss || !(item->type & MAP_PARAM))
			continue;
		first = first ? first : variable_name(item->variable);
		finding_add_site(finding, activity->site,
				 "the kernel got the pointer %s (%#" G_GINT64_MODIFIER
				 "x), to which nothing is mapped",
				 variable_name(item->variable), item->host);
		count++;
	}
	return first;
}

#define READ_OUTPUT \
	"read the program's last output, for a failed assertion, an uncaught exception or a damaged heap"
#define CHECK_KERNEL "check the kernel's pointers and indices against its map clauses"
#define RECORD_MORE "run it again with --events constructs or all, to see what was in flight"

static bool is_unrecorded(const struct process *process, const struct activity *activity)
{
	return process->level == LEVEL_LIFECYCLE && activity->kind == ACTIVITY_NONE;
}

static const char *crash_fix(const struct process *process, const struct activity *cause)
{
	if (process->signal == SIGKILL || process->signal == SIGTERM)
		return "something outside ended it: look for the out-of-memory killer or a batch system's limit";
	if (is_unrecorded(process, cause))
		return RECORD_MORE;
	if (process->signal == SIGABRT && process->ending == ENDING_SIGNAL)
		return process->checks_data ? READ_OUTPUT
					    : READ_OUTPUT
			       "; offtrace run --check-data finds overruns";
	switch (cause->kind) {
	case ACTIVITY_KERNEL:
		return process->checks_data ? CHECK_KERNEL
					    : CHECK_KERNEL
			       "; offtrace run --check-data finds overruns and unmapped pointers";
	case ACTIVITY_COPY:
		return "check that the section lies inside its array, and that the array has not been freed";
	case ACTIVITY_INIT:
		return "check the constructors and destructors of the declare target objects";
	case ACTIVITY_NONE:
		if (process->crash.statement)
			return "the fault is in host code: check that statement's pointers and indices, and that none is a device address";
		return "the fault is in host code: run it under a debugger, and check its use of device pointers";
	default:
		return "check this construct's arguments; the last steps of each thread are under Post-mortem";
	}
}

static const char *hang_fix(const struct activity *cause)
{
	switch (cause->kind) {
	case ACTIVITY_KERNEL:
		return "look in the kernel for a loop or barrier that cannot end, such as a wait for a value that only the host's copy gets";
	case ACTIVITY_INIT:
		return "look for a device constructor or destructor that blocks, or that waits for a thread that needs the device";
	case ACTIVITY_NONE:
		return "it was in host code: attach a debugger, and look for a lock, a barrier or a message that it waits for";
	default:
		return "follow who waits for whom; the last steps of each thread are under Post-mortem";
	}
}

/* A kernel's worker thread has no steps of its own, and libc or libomp may be where it died. */
static const struct activity *crashed_activity(const struct final_state *state)
{
	const struct crash *crash = &state->process->crash;

	FOR_EACH_ITEM(const struct activity, activity, state->activities)
		if (activity->thread == crash->thread &&
		    (activity->kind != ACTIVITY_NONE || !crash->is_in_image))
			return activity;
	FOR_EACH_ITEM(const struct activity, activity, state->activities)
		if (crash->is_in_image && activity->kind == ACTIVITY_KERNEL)
			return activity;
	return NULL;
}

static struct activity likely_cause(const struct final_state *state)
{
	const struct activity *crashed = crashed_activity(state);

	if (crashed)
		return *crashed;
	if (state->activities->len)
		return *state_activity(state, 0);
	return (struct activity){.text = "doing something that the trace does not hold"};
}

/* What goes before the activity's text: it is only the last one seen if events were lost since. */
static const char *certainty_words(const struct activity *cause)
{
	const bool is_sure =
		!cause->thread || cause->thread->process->level == LEVEL_LIFECYCLE ||
		process_is_whole_since(cause->thread->process, cause->thread->last_time);

	return is_sure ? "while" : "with events lost, last seen";
}

/* A library that was closed after the last construct had begun, or NULL. */
static const struct library *just_closed(const struct process *process,
					 const struct activity *cause)
{
	for (unsigned i = process->libraries->len; cause->construct && i-- > 0;) {
		const struct library *library = g_ptr_array_index(process->libraries, i);

		if (library->unregistered >= cause->construct->begin &&
		    library_was_closed(library, process))
			return library;
	}
	return NULL;
}

static void explain_crash(const struct process *process, const struct activity *cause,
			  struct finding *finding)
{
	const char *pointer = add_unmapped_pointers(cause, finding);
	const struct library *closed = just_closed(process, cause);

	if (pointer && process->signal == SIGSEGV)
		finding_set_fix(finding, "map what %s points to, as in map(%s[0:LENGTH])", pointer,
				pointer);
	else if (closed && process->signal == SIGSEGV)
		finding_set_fix(
			finding,
			"%s had just been closed: check that no thread, nowait region or function pointer still used it",
			closed->name);
	else
		finding_set_fix(finding, "%s", crash_fix(process, cause));
}

static struct finding *crash_finding(const struct final_state *state)
{
	const struct activity cause = likely_cause(state);
	const struct crash *crash = &state->process->crash;
	const bool is_in_host_code = crash->statement && cause.kind == ACTIVITY_NONE;
	struct finding *finding = finding_new(
		"crash", state->process, is_in_host_code ? crash->statement : cause.site,
		cause.variable, "the process %s %s %s", state_ending(state),
		certainty_words(&cause), cause.text);

	add_activities(state, finding);
	if (crash->statement)
		finding_add_site(finding, crash->statement, "the signal came in this statement%s",
				 crash->is_in_image ? " of the kernel" : "");
	explain_crash(state->process, &cause, finding);
	finding->cause = (uint64_t)state->process->signal;
	if (state->process->signal_is_doubtful)
		finding->severity = SEVERITY_NOTE;
	return finding;
}

/* Only its parent saw how it ended, but few processes leave on purpose from a kernel or a copy. */
static bool may_have_died(const struct final_state *state)
{
	const struct process *process = state->process;
	const struct launch *launch = process->launch;

	return process->ending == ENDING_UNKNOWN && launch && launch->has_ended && !launch->stop &&
	       launch->pid != process->pid && process->rank < 0 && !process->is_replaced &&
	       process_is_whole_since(process, process->last_time) &&
	       likely_cause(state).kind >= ACTIVITY_KERNEL;
}

static struct finding *possible_crash_finding(const struct final_state *state)
{
	const struct activity cause = likely_cause(state);
	struct finding *finding =
		finding_new("crash", state->process, cause.site, cause.variable,
			    "a child process may have died: its trace ends while %s", cause.text);

	add_activities(state, finding);
	add_unmapped_pointers(&cause, finding);
	finding_set_fix(finding, "%s", crash_fix(state->process, &cause));
	finding->severity = SEVERITY_NOTE;
	return finding;
}

static bool has_own_finding(enum error_kind kind)
{
	return kind == ERROR_overlap || kind == ERROR_not_present ||
	       kind == ERROR_requires_conflict || kind == ERROR_requires_unsupported ||
	       kind == ERROR_missing_kernel || kind == ERROR_closed_library;
}

static const char *abort_fix(const struct final_state *state, const struct activity *cause)
{
	if (state->fatal_error.kind == ERROR_driver && cause->kind >= ACTIVITY_KERNEL)
		return crash_fix(state->process, cause);
	switch (state->fatal_error.kind) {
	case ERROR_bad_device:
		return "use a device number from 0 to omp_get_num_devices()";
	case ERROR_no_device:
		return "run where a device fits the program's images, or unset OMP_TARGET_OFFLOAD=mandatory";
	case ERROR_out_of_memory:
		return "map less at a time; the mappings that were live are under Post-mortem";
	default:
		return "remove the cause that the message names";
	}
}

static struct finding *abort_finding(const struct final_state *state)
{
	const struct failure *failure = &state->fatal_error;
	const struct activity cause =
		thread_log_activity(state_thread_log(state, failure->thread), failure->thread);
	struct finding *finding =
		finding_new("crash", state->process, failure->site,
			    *failure->variable->name ? failure->variable->name : NULL,
			    "the runtime aborted the process: %s", failure->message);

	add_activities(state, finding);
	add_unmapped_pointers(&cause, finding);
	finding_set_fix(finding, "%s", abort_fix(state, &cause));
	finding->cause = NSIG + failure->kind;
	/* One cause gets one error. */
	if (has_own_finding(failure->kind)) {
		finding->severity = SEVERITY_NOTE;
		finding->is_minor = true;
	}
	return finding;
}

/* Quiet for far longer than ever before. */
static bool is_stalled(const struct final_state *state, const struct activity *activity)
{
	const uint64_t quiet = state_end_time(state) - activity->thread->last_time;

	return quiet >= SHORTEST_STALL &&
	       quiet / 2 >= state_thread_log(state, activity->thread)->longest_pause;
}

/* A thread that stalled with something in flight, else one outside if all have; or NULL. */
static const struct activity *find_stalled(const struct final_state *state)
{
	const struct activity *latest = NULL;

	FOR_EACH_ITEM(const struct activity, activity, state->activities) {
		if (activity->kind != ACTIVITY_NONE && is_stalled(state, activity))
			return activity;
		if (!latest || activity->thread->last_time > latest->thread->last_time)
			latest = activity;
	}
	return latest && is_stalled(state, latest) ? latest : NULL;
}

/* A program that is cut short while it still works is at fault only if it had a time limit. */
static struct finding *busy_finding(const struct final_state *state)
{
	const struct activity cause = likely_cause(state);
	struct finding *finding = finding_new(
		"hang", state->process, cause.site, NULL,
		"the process %s while still active: it may be in an endless loop, or only slow",
		state_ending(state));

	add_activities(state, finding);
	finding_set_fix(finding,
			"if its last steps repeat for ever, check that the loop's condition "
			"is copied back from the device; else allow it more time");
	if (state->process->launch->stop != STOP_TIMEOUT)
		finding->severity = SEVERITY_NOTE;
	return finding;
}

static struct finding *hang_finding(const struct final_state *state)
{
	const struct activity *cause = find_stalled(state);

	if (!cause)
		return busy_finding(state);

	struct finding *finding =
		finding_new("hang", state->process, cause->site, cause->variable,
			    "the process %s, %s after its last step, %s %s", state_ending(state),
			    DURATION_TEXT(state_end_time(state) - cause->thread->last_time),
			    certainty_words(cause), cause->text);

	add_activities(state, finding);
	finding_set_fix(finding, "%s",
			is_unrecorded(state->process, cause) ? RECORD_MORE : hang_fix(cause));
	/* Without the constructs, silence does not show that an interrupted program was stuck. */
	if (is_unrecorded(state->process, cause) && state->process->launch->stop != STOP_TIMEOUT)
		finding->severity = SEVERITY_NOTE;
	return finding;
}

void ending_findings_report(const struct final_state *state, struct report *report)
{
	/* The report opens with that, and the program is not to blame. */
	if (state->process->launch && state->process->launch->has_engine_failed)
		return;
	if (state->process->ending == ENDING_SIGNAL)
		report_add_finding(report, crash_finding(state));
	else if (state->process->ending == ENDING_STOPPED && state->process->launch)
		report_add_finding(report, hang_finding(state));
	else if (state->fatal_error.message)
		report_add_finding(report, abort_finding(state));
	else if (may_have_died(state))
		report_add_finding(report, possible_crash_finding(state));
}
