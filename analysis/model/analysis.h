/*
 * What an analysis is, and the list of them. One pass over the trace serves all: the model takes
 * in each event, then hands it on as a step.
 *
 * The trace may be damaged, so any number may be absurd and any event may come without the ones
 * that should precede it. Handlers of frequent events neither allocate nor touch strings: they
 * count in a tally (util/tally.h) or a slot, and put it into words in process_end.
 */
#ifndef OFFTRACE_MODEL_ANALYSIS_H
#define OFFTRACE_MODEL_ANALYSIS_H

#include <stdio.h>

#include "analysis/model/model.h"
#include "analysis/report/report.h"

/* clang-format off */
/* Each line is a `const struct analysis NAME_analysis`, and the class sink.offtrace.NAME. */
#define REPORT_ANALYSES(X) \
	X(postmortem) \
	X(lifetimes) \
	X(globals) \
	X(requires) \
	X(data) \
	X(transfers)

/* The same, but each runs alone and writes to options->output as it goes, with no report. */
#define VIEWS(X) \
	X(log) \
	X(why) \
	X(timeline)
/* clang-format on */

struct options {
	FILE *output;
	bool colour;
	bool all;	      /* Fold nothing away. */
	bool is_chosen;	      /* The user named the analyses, so no section is folded away whole. */
	const char *variable; /* For why. */
	uint64_t from, to;    /* For timeline: nanoseconds after run->start; 0 and UINT64_MAX. */
};

/* An event and what the model knows of it. It lasts, with the event's strings, for the call. */
struct step {
	const struct event *event; /* See EVENT_AS. */
	uint64_t time;		   /* Nanoseconds since the epoch; it never goes back. */
	struct process *process;
	struct thread *thread;
	struct construct *construct; /* Never NULL: see construct->is_open. */
	struct mapping *mapping;     /* The one in the event's `mapping` field, if it is known. */
	const struct site *variable; /* The one in its `variable` field. Never NULL. */
	bool in_dump;		     /* It repeats what is already so, inside a state dump. */
};

typedef void step_handler(void *self, const struct step *step);

/* Every member but the first two may be left out. `self` is what create returned. */
struct analysis {
	const char *name;
	/* `slot` is for process_slot() and its like. The arguments outlive the analysis. */
	void *(*create)(const struct run *run, const struct options *options, struct slot slot);
	void (*destroy)(void *self);

	/* The bytes that it wants beside each process, thread, mapping and site. They start as 0.
	 */
	struct slot_sizes slot_sizes;

	/* After the model has taken the event in; what the event ends is still there. */
	step_handler *on[EVENT_TYPE_COUNT];
	step_handler *on_any;

	/* Before the process's first step. Its identity may come later. */
	void (*process_begin)(void *self, struct process *process);
	/* Before the step that showed it to be over. */
	void (*operation)(void *self, const struct operation *operation);
	/* Before the first step that names it. */
	void (*mapping_begin)(void *self, struct mapping *mapping);
	/*
	 * Once for each mapping_begin; mapping->fate says why. A deleted mapping ends with the
	 * construct that deleted it, after its last copy. Those still live end after process_end.
	 */
	void (*mapping_end)(void *self, struct mapping *mapping);
	/*
	 * For each process, once the whole trace is read: names and the ending are final, and its
	 * threads and mappings are as its last event left them. The place to add findings and rows.
	 */
	void (*process_end)(void *self, struct process *process, struct report *report);
	/* After every process_end and mapping_end. Processes, threads and sites are still there. */
	void (*finish)(void *self, struct report *report);
};

#define DECLARE_ANALYSIS(name) extern const struct analysis name##_analysis;
REPORT_ANALYSES(DECLARE_ANALYSIS)
VIEWS(DECLARE_ANALYSIS)

#endif
