/*
 * What the checks have to say, in no particular format. A report is a value: it owns all that is in
 * it but constants, and needs neither the trace nor the run that it came from.
 */
#ifndef OFFTRACE_REPORT_H
#define OFFTRACE_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include "analysis/report/finding.h"

/* One analysis's part: sentences, then tables. The text format leaves out what is empty. */
struct section {
	const char *key, *title;
	GPtrArray *notes; /* Of strings. */
	GPtrArray *tables;
};

struct traffic {
	uint64_t count, bytes;
};

static inline void traffic_add(struct traffic *sum, const struct traffic *traffic)
{
	sum->count += traffic->count;
	sum->bytes = add_capped(sum->bytes, traffic->bytes);
}

struct totals {
	uint64_t events, processes, launches, mappings;
	struct traffic to_device, from_device;
};

struct process_summary {
	unsigned index; /* In report->processes. */
	char *label, *host, *program;
	uint32_t pid;
	int32_t rank;	    /* Or -1. */
	const char *ending; /* A constant, as the JSON format has it. */
	int signal;
	int exit_status; /* Or -1. */
	bool has_start;
};

struct report {
	char *command; /* Or NULL. */
	struct totals totals;
	uint64_t start, end;  /* The times of the first event and the last, since the epoch. */
	uint64_t nanoseconds; /* Between those, or the like for a part of the run. */
	/* How many launchers left a file, the size of their job, and the rank whose command it has.
	 */
	uint32_t launches, ranks;
	int32_t first_rank;
	unsigned recordings;
	json_t *drafts;	      /* What analyses keep for their conclusions: see draft.h. */
	GPtrArray *processes; /* Of struct process_summary. */
	bool is_complete;
	GPtrArray *caveats;   /* Of strings: what the trace lacks. Every format shows them first. */
	GPtrArray *hints;     /* Of strings: how to get a better report. */
	GPtrArray *unchecked; /* Of strings: what the data checks could not look at. */
	GPtrArray *findings;  /* Errors first, then by cost, once the analyses have finished. */
	GPtrArray *sections;
	uint64_t suppressed;
	json_t *picture;	       /* The HTML page's timeline, if it was asked for; or NULL. */
	char *failure;		       /* Why a view had nothing to show, or NULL. */
	GHashTable *findings_by_cause; /* Empty once the findings are sorted. */
};

/* How to write a report or a view. */
struct options {
	FILE *output;
	bool colour;
	bool all;	      /* Fold nothing away. */
	bool is_chosen;	      /* The user named the analyses, so no section is folded away whole. */
	const char *variable; /* For why. */
	/* A part of the run: nanoseconds after run->start, where a `to` of 0 is none; and a phase.
	 */
	uint64_t from, to;
	const char *phase;
};

static inline bool options_cut_the_run(const struct options *options)
{
	return options->from || options->to || options->phase;
}

struct report *report_new(void);
void report_free(struct report *report);

/*
 * Takes the finding. One that agrees with an earlier one in id, severity, variable, cause and the
 * places of its locations is merged into it, whatever its process: the earlier one's words stay.
 */
void report_add_finding(struct report *report, struct finding *finding);

/* Each of these two makes it at the first call with that key. The arguments are constants. */
struct section *report_section(struct report *report, const char *key, const char *title);
struct table *section_table(struct section *section, const char *key, const char *title,
			    const struct column *columns);

/* NULL if there is none. */
struct table *report_table(const struct report *report, const char *section_key, const char *key);

/* Whole sentences. One that is there already is not added again. */
G_GNUC_PRINTF(2, 3) void section_add_note(struct section *section, const char *format, ...);
G_GNUC_PRINTF(2, 3) void report_add_caveat(struct report *report, const char *format, ...);
#define PART_CAVEAT "This report counts only "
/* This one begins a caveat that takes nothing from the totals. */
#define OBSERVED_CAVEAT "This is the program's own runtime, "
/* A caveat that also makes the report incomplete. */
G_GNUC_PRINTF(2, 3) void report_add_loss(struct report *report, const char *format, ...);
G_GNUC_PRINTF(2, 3) void report_add_hint(struct report *report, const char *format, ...);
G_GNUC_PRINTF(2, 3) void report_add_unchecked(struct report *report, const char *format, ...);

/* Puts a finding's processes in the order of their ranks, each once. */
void report_sort_processes(GPtrArray *processes);
void report_sort_sentences(struct report *report);

/* Makes each COLUMN_TIME count from the report's start. */
void report_rebase_times(struct report *report);
void report_sort_findings(struct report *report);
size_t report_count_findings(const struct report *report, enum severity severity);

/* Whether it is complete, and has no error and no warning. */
bool report_is_clean(const struct report *report);

#endif
