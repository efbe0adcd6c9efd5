/* What the analyses have to say, in no particular format. The report owns all that is in it. */
#ifndef OFFTRACE_REPORT_H
#define OFFTRACE_REPORT_H

#include "analysis/report/finding.h"

/* One analysis's part: sentences, then tables. The text format leaves out what is empty. */
struct section {
	const char *key, *title;
	GPtrArray *notes; /* Of strings. */
	GPtrArray *tables;
};

struct report {
	const struct run *run;
	bool is_complete;
	GPtrArray *caveats;  /* Of strings: what the trace lacks. Every format shows them first. */
	GPtrArray *hints;    /* Of strings: how to get a better report. */
	GPtrArray *findings; /* Errors first, then by cost, once the analyses have finished. */
	GPtrArray *sections;
	uint64_t suppressed;
	char *failure; /* Why a view had nothing to show, or NULL. */
	GHashTable *findings_by_cause;
};

struct report *report_new(const struct run *run);
void report_free(struct report *report);

/*
 * Takes the finding. One that agrees with an earlier one in kind, severity, variable, cause and the
 * places of its locations is merged into it, whatever its process: the earlier one's words stay.
 */
void report_add_finding(struct report *report, struct finding *finding);

/* Each of these two makes it at the first call with that key. No argument is copied. */
struct section *report_section(struct report *report, const char *key, const char *title);
struct table *section_table(struct section *section, const char *key, const char *title,
			    const struct column *columns);

/* Whole sentences. One that is there already is not added again. */
G_GNUC_PRINTF(2, 3) void section_add_note(struct section *section, const char *format, ...);
G_GNUC_PRINTF(2, 3) void report_add_caveat(struct report *report, const char *format, ...);
/* A caveat that also makes the report incomplete. */
G_GNUC_PRINTF(2, 3) void report_add_loss(struct report *report, const char *format, ...);
G_GNUC_PRINTF(2, 3) void report_add_hint(struct report *report, const char *format, ...);

void report_sort_findings(struct report *report);
size_t report_count_findings(const struct report *report, enum severity severity);

#endif
