/* What can only be said of a job as a whole, from the sum of its hosts' reports. */
#include "analysis/model/pass.h"

#include "analysis/report/fortran_words.h"
#include "analysis/util/words.h"

static void report_late_starts(struct report *report)
{
	const struct process_summary *example = NULL;
	unsigned count = 0;

	FOR_EACH(const struct process_summary, process, report->processes)
		if (!process->has_start && !count++)
			example = process;
	if (count)
		report_add_loss(
			report,
			"The trace lacks the start of %s%s: earlier constructs, copies and count changes are unknown.",
			example->label, count > 1 ? " and of others" : "");
}

/* Under `mpiexec offtrace run`, each rank's launcher leaves a file that knows their number. */
static void report_missing_ranks(struct report *report)
{
	if (report->launches > 1 && report->ranks > report->launches)
		report_add_loss(report, "The folder holds only %u of the job's %s.",
				report->launches, COUNT_TEXT(report->ranks, "rank"));
}

void report_conclude(struct report *report, const struct analysis *const *analyses)
{
	/* Their order would tell how the hosts were read. */
	if (report->recordings > 1)
		report_sort_sentences(report);
	report_late_starts(report);
	report_missing_ranks(report);
	for (; *analyses; analyses++)
		if ((*analyses)->conclude)
			(*analyses)->conclude(report);
	FOR_EACH(struct finding, finding, report->findings)
		finding_speak_fortran(finding);
	report_rebase_times(report);
	report_sort_findings(report);
	json_object_clear(report->drafts);
}
