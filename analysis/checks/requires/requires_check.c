/* The requires analysis: its table, requires-late and requires-unsupported. */
#include "analysis/checks/requires/mismatch.h"
#include "analysis/util/words.h"

#define NAMED_MAPPING_LIMIT 8
#define NAMED_DECLARATION_LIMIT 4
#define SHOWN_DECLARATIONS 12

struct old_mapping {
	const struct site *site, *variable;
	const struct entry *entry;
	uint64_t size;
	int32_t device;
};

/* The first change of the flags after a device was used. */
struct late_change {
	uint32_t added;
	struct old_mapping mappings[NAMED_MAPPING_LIMIT];
	size_t named_count;
	uint64_t mapping_count, bytes;
};

/* A process's slot. */
struct requirements {
	GArray *calls;
	uint32_t effective;
	const struct site *first_use;
	struct late_change late;
	const char *conflict; /* The runtime's message. */
	const struct site *refused_site;
	const struct device *refusing_device;
};

static struct requirements *state_of(const struct slot *slot, const struct process *process)
{
	return process_slot(process, *slot);
}

static void begin_process(void *self, struct process *process)
{
	state_of(self, process)->calls = g_array_new(false, false, sizeof(struct call));
}

static void on_device_init(void *self, const struct step *step)
{
	struct requirements *state = state_of(self, step->process);

	if (!state->first_use && step->construct->is_open)
		state->first_use = step->construct->site;
}

static void add_old_mappings(struct late_change *late, const struct process *process, bool globals)
{
	FOR_EACH_QUEUED(const struct mapping, mapping, process->mappings) {
		if ((mapping->kind == MAPPING_global) != globals)
			continue;
		late->mapping_count++;
		late->bytes = add_capped(late->bytes, mapping->size);
		if (late->named_count < NAMED_MAPPING_LIMIT)
			late->mappings[late->named_count++] = (struct old_mapping){
				mapping->site, mapping->variable, mapping->entry, mapping->size,
				mapping->device->number};
	}
}

static void add_call(struct requirements *state, const struct step *step)
{
	const struct event_requires *event = EVENT_AS(requires, step->event);
	const struct call call = {event->library ? process_library(step->process, event->library)
						 : NULL,
				  process_site(step->process, event->site), event->flags};

	g_array_append_val(state->calls, call);
}

/* A dump repeats every call. */
static void on_state_begin(void *self, const struct step *step)
{
	const enum state_cause cause = EVENT_AS(state_begin, step->event)->cause;

	if (cause == STATE_listener && !step->process->has_start)
		g_array_set_size(state_of(self, step->process)->calls, 0);
}

static void on_requires(void *self, const struct step *step)
{
	const struct event_requires *event = EVENT_AS(requires, step->event);
	struct requirements *state = state_of(self, step->process);
	const bool is_repeated = step->in_dump && step->thread->dump_cause == STATE_listener &&
				 step->process->has_start;

	if (event->source == STATED_BY_call && !is_repeated)
		add_call(state, step);
	/* After a fork, the change is the parent's to report. */
	if (event->late && !state->late.added &&
	    !(step->in_dump && step->thread->dump_cause == STATE_fork)) {
		state->late.added = event->flags & ~state->effective & ~REQUIRES_NONE;
		if (state->late.added && !step->in_dump) {
			add_old_mappings(&state->late, step->process, false);
			add_old_mappings(&state->late, step->process, true);
		}
	}
	state->effective |= event->flags;
}

/* A binary's constructors make the calls of its units, and then register it. */
static void on_register(void *self, const struct step *step)
{
	GArray *calls = state_of(self, step->process)->calls;
	const uint32_t library = EVENT_AS(library_register, step->event)->library;

	for (unsigned i = calls->len; !step->in_dump && i-- > 0;) {
		struct call *call = &g_array_index(calls, struct call, i);

		if (call->library)
			break;
		call->library = process_library(step->process, library);
	}
}

static void on_error(void *self, const struct step *step)
{
	const struct event_error *event = EVENT_AS(error, step->event);
	struct requirements *state = state_of(self, step->process);

	if (event->kind == ERROR_requires_conflict) {
		state->conflict = run_intern(step->process->run, event->message);
	} else if (event->kind == ERROR_requires_unsupported && !state->refusing_device) {
		state->refused_site = event->site ? process_site(step->process, event->site)
						  : step->construct->site;
		state->refusing_device = process_device(step->process, event->device);
	}
}

/* Of the declarations that require one of the clauses, the one with this index, or NULL. */
static const struct declaration *find_requirer(const GArray *declarations, uint32_t clauses,
					       size_t index)
{
	FOR_EACH_ITEM(const struct declaration, declaration, declarations)
		if ((declaration->flags & clauses) && !index--)
			return declaration;
	return NULL;
}

static void locate_requirers(const struct process *process, const GArray *declarations,
			     uint32_t clauses, struct finding *finding)
{
	const struct declaration *declaration = NULL;

	for (size_t i = 0;
	     i < NAMED_DECLARATION_LIMIT && (declaration = find_requirer(declarations, clauses, i));
	     i++)
		declaration_locate(declaration, process, finding, "requires %s",
				   REQUIRES_TEXT(declaration->flags & clauses));
}

static void locate_old_mapping(const struct old_mapping *mapping, const struct process *process,
			       struct finding *finding)
{
	if (mapping->entry->id)
		finding_add_file(finding, sources_file(process, mapping->entry), 0,
				 "the global %s (%s) had its own copy on device %d",
				 mapping->entry->name, BYTES_TEXT(mapping->size), mapping->device);
	else
		finding_add_site(finding, mapping->site,
				 "%s (%s) was mapped here under the old model, on device %d",
				 variable_name(mapping->variable), BYTES_TEXT(mapping->size),
				 mapping->device);
}

static void report_late(const struct requirements *state, const struct process *process,
			const GArray *declarations, struct report *report)
{
	const struct late_change *late = &state->late;
	const struct declaration *declaration = find_requirer(declarations, late->added, 0);
	const char *name =
		declaration && declaration->library ? declaration->library->name : "a library";
	const struct old_mapping *first = late->named_count ? &late->mappings[0] : NULL;
	struct finding *finding =
		finding_new("requires-late", process, first ? first->site : state->first_use,
			    first ? data_name(first->entry, first->variable) : NULL,
			    "%s required %s after a device was used, with %s (%s) still live", name,
			    REQUIRES_TEXT(late->added), COUNT_TEXT(late->mapping_count, "mapping"),
			    BYTES_TEXT(late->bytes));

	if (state->first_use && (!first || first->site != state->first_use))
		finding_add_site(finding, state->first_use, "a device was first used here");
	for (size_t i = 0; i < late->named_count; i++)
		locate_old_mapping(&late->mappings[i], process, finding);
	locate_requirers(process, declarations, late->added, finding);
	finding_set_fix(
		finding,
		"put `#pragma omp requires %s` in the program too, in every file that has device code",
		REQUIRES_TEXT(late->added));
	finding->bytes = late->bytes;
	report_add_finding(report, finding);
}

static void report_unsupported(const struct requirements *state, const struct process *process,
			       const GArray *declarations, struct report *report)
{
	const struct device *device = state->refusing_device;
	const uint32_t lacking = state->effective & ~device->provides & ~REQUIRES_NONE;
	struct finding *finding =
		finding_new("requires-unsupported", process, state->refused_site, NULL,
			    "%s is required, but device %d cannot provide it",
			    REQUIRES_TEXT(lacking), device->number);

	locate_requirers(process, declarations, lacking, finding);
	finding_add_site(finding, state->refused_site, "device %d (%s) provides %s", device->number,
			 device->name, REQUIRES_TEXT(device->provides));
	finding_set_fix(finding,
			"run on a device that provides %s, or drop the clause and map the data",
			REQUIRES_TEXT(lacking));
	report_add_finding(report, finding);
}

static void add_row(struct table *table, const struct declaration *declaration, unsigned order)
{
	const char *how = declaration->is_silent			     ? "silence"
			  : declaration->unit && declaration->unit->is_exact ? "its unit"
			  : declaration->unit				     ? "a record"
									     : "a call";
	struct row *row = TABLE_ADD(
		table, CELL_NUMBER(order),
		declaration->library ? CELL_TEXT(declaration->library->name) : CELL_BLANK,
		declaration->unit && *declaration->unit->file ? CELL_TEXT(declaration->unit->file)
							      : CELL_BLANK,
		CELL_TEXT(REQUIRES_TEXT(declaration->flags)), CELL_TEXT(how));

	row->is_minor = order > SHOWN_DECLARATIONS;
}

static void add_table(const struct requirements *state, const GArray *declarations,
		      struct report *report)
{
	static const struct column columns[] = {
		{"order", "order", COLUMN_COUNT, MERGE_MIN},
		{"library", "library", COLUMN_TEXT, MERGE_KEY},
		{"file", "source file", COLUMN_TEXT, MERGE_KEY},
		{"requires", "requires", COLUMN_TEXT, MERGE_KEY},
		{"known_from", "known from", COLUMN_TEXT, MERGE_KEY},
		{0},
	};
	struct section *section = report_section(report, "requires", "Requirements");
	struct table *table = section_table(section, "units", NULL, columns);

	for (unsigned i = 0; i < declarations->len; i++)
		add_row(table, &g_array_index(declarations, struct declaration, i), i + 1);
	if (!(state->effective & ~REQUIRES_NONE) && !find_requirer(declarations, UINT32_MAX, 0))
		table_fold_after(table, 0);
}

static void end_process(void *self, struct process *process, struct report *report)
{
	struct requirements *state = state_of(self, process);
	g_autoptr(GArray) declarations = declarations_list(process, state->calls);

	mismatch_report(process, declarations, state->conflict, report);
	if (state->late.added)
		report_late(state, process, declarations, report);
	if (state->refusing_device)
		report_unsupported(state, process, declarations, report);
	if (declarations->len)
		add_table(state, declarations, report);
	g_array_unref(state->calls);
}

const struct analysis requires_analysis = {
	.name = "requires",
	.findings =
		FINDINGS({"requires-mismatch", SEVERITY_ERROR}, {"requires-late", SEVERITY_ERROR},
			 {"requires-unsupported", SEVERITY_ERROR}),
	.slot_sizes = {.process = sizeof(struct requirements)},
	.on = {[EVENT_device_init_begin] = on_device_init,
	       [EVENT_state_begin] = on_state_begin,
	       [EVENT_requires] = on_requires,
	       [EVENT_library_register] = on_register,
	       [EVENT_error] = on_error},
	.process_begin = begin_process,
	.process_end = end_process,
};
