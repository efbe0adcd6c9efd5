/*
 * Which runtime --observe has watched, where it deviated, and what could not be seen:
 * doc/observe.md.
 */
#include "analysis/checks/observed/deviation_findings.h"
#include "analysis/util/tally.h"

#define UNHEARD \
	"Its copies, allocations and deviations are unknown, and the mappings are those of the standard."

/* The slot beside each process. */
struct observed {
	const char *runtime; /* NULL if it ran on offtrace's own. */
	uint32_t limits;     /* A bit for each. */
	struct tally clauses;
};

static const char *const limit_sentences[] = {
	[LIMIT_none] =
		"From outside, the data in copies and the kernels' accesses cannot be checked. Nor can the loading of images and races with it, missing globals, or most uses of freed device memory.",
	[LIMIT_no_callbacks] =
		"The runtime has no OMPT target callbacks, or did not ask for them. " UNHEARD,
	[LIMIT_tools_disabled] =
		"OMP_TOOL=disabled turns the runtime's OMPT callbacks off. " UNHEARD,
	[LIMIT_connection_lost] =
		"The runtime's OMPT callbacks stopped or did not come, for some constructs or all. There, its copies, allocations and deviations are unknown.",
	[LIMIT_concurrent] =
		"Where two threads were mapping at once, the runtime took other steps than the model. The threads' order may explain that, so it is not reported as a deviation.",
	[LIMIT_shared_storage] =
		"The runtime maps data without allocating, as a device that shares the host's memory may. That data's copies are not compared with the standard.",
	[LIMIT_unknown_compiler] =
		"Some code comes from a compiler whose calls offtrace cannot read, so its clauses and kernels are not all known.",
};

static void on_observing(void *self, const struct step *step)
{
	struct observed *observed = process_slot(step->process, *(const struct slot *)self);
	const struct event_observing *event = EVENT_AS(observing, step->event);

	observed->runtime = run_intern(step->process->run, event->runtime);
	observed->limits |= 1U << LIMIT_none;
	if (event->limit < G_N_ELEMENTS(limit_sentences))
		observed->limits |= 1U << event->limit;
}

static void on_deviation(void *self, const struct step *step)
{
	struct observed *observed = process_slot(step->process, *(const struct slot *)self);
	const struct deviant_key key = {
		process_site(step->process, EVENT_AS(deviation, step->event)->site),
		step->variable};

	deviant_clause_take(TALLY_GET(&observed->clauses, struct deviant_clause, &key), step);
}

static void report_runtime(const struct observed *observed, struct report *report)
{
	static const struct column columns[] = {
		{"runtime", "runtime", COLUMN_TEXT, MERGE_KEY},
		{"path", NULL, COLUMN_TEXT, MERGE_KEY},
		{"callbacks", "OMPT callbacks", COLUMN_TEXT, MERGE_KEY},
		{"processes", "processes", COLUMN_INTEGER, MERGE_SUM},
		{0},
	};
	const bool is_unheard =
		observed->limits & (1U << LIMIT_no_callbacks | 1U << LIMIT_tools_disabled);
	const bool is_lost = observed->limits & 1U << LIMIT_connection_lost;
	const char *callbacks = is_unheard ? "none" : is_lost ? "lost" : "all";

	TABLE_ADD(section_table(report_section(report, "observed", "Observed"), "runtimes",
				"Runtimes", columns),
		  CELL_TEXT(path_last_part(observed->runtime)), CELL_TEXT(observed->runtime),
		  CELL_TEXT(callbacks), CELL_NUMBER(1));
	report_add_caveat(report,
			  OBSERVED_CAVEAT
			  "%s, observed from outside. The counts are offtrace's model of it.",
			  observed->runtime);
	if (is_unheard || is_lost)
		report_add_caveat(
			report, "%s OMPT callbacks did not come, so the totals lack those copies.",
			is_unheard ? "The runtime's" : "Some of the runtime's");
	for (size_t limit = 0; limit < G_N_ELEMENTS(limit_sentences); limit++) {
		if (observed->limits & 1U << limit)
			report_add_unchecked(report, "%s", limit_sentences[limit]);
	}
}

static void end_process(void *self, struct process *process, struct report *report)
{
	struct observed *observed = process_slot(process, *(const struct slot *)self);

	if (observed->runtime)
		report_runtime(observed, report);
	TALLY_FOR_EACH(const struct deviant_clause, clause, &observed->clauses) {
		if (clause->kinds)
			report_add_finding(report, deviant_clause_finding(clause, process));
	}
	tally_clear(&observed->clauses);
}

const struct analysis observed_analysis = {
	.name = "observed",
	.findings = FINDINGS({"runtime-deviation", SEVERITY_WARNING}),
	.slot_sizes = {.process = sizeof(struct observed)},
	.on = {[EVENT_observing] = on_observing, [EVENT_deviation] = on_deviation},
	.process_end = end_process,
};
