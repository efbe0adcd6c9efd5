/*
 * What an analysis is: a check or a view. One pass over the trace serves all: the model takes
 * in each event, then hands it on as a step.
 *
 * The trace may be damaged, so any number may be absurd and any event may come without the ones
 * that should precede it. Handlers of frequent events neither allocate nor touch strings: they
 * count in a tally (util/tally.h) or a slot, and put it into words in process_end.
 */
#ifndef OFFTRACE_MODEL_ANALYSIS_H
#define OFFTRACE_MODEL_ANALYSIS_H

#include "analysis/model/model.h"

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

#define MAX_ANALYSES 16 /* In one pass. */

struct finding_kind {
	const char *id;
	enum severity usual_severity;
};

#define FINDINGS(...) ((const struct finding_kind[]){__VA_ARGS__, {0}})

/* Every member but the name may be left out. `self` is what create returned, or else the slot. */
struct analysis {
	const char *name;
	const struct finding_kind *findings; /* All that it may report: FINDINGS({"crash", ...}) */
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
	/* When the phase ends, or before process_end. */
	void (*phase_end)(void *self, const struct process *process, const struct phase *phase,
			  uint64_t time);
	/*
	 * Last, with only the report, which may be the sum of several runs': one for each host. So
	 * whatever compares or ranks processes belongs here, with a draft (report/draft.h) if need
	 * be.
	 */
	void (*conclude)(struct report *report);
};

#define DECLARE_ANALYSIS(name) extern const struct analysis name##_analysis;

/* It lasts to the end of the enclosing block. NULL for NULL. */
#define PLACE_OF(site) site_place(site, &(struct place){0})
const struct place *site_place(const struct site *site, struct place *place);

#define CELL_PLACE(site) ((struct cell){.place = PLACE_OF(site)})

/*
 * For process_end and finish. `id` is one of the check's own findings. `site` and `variable` may be
 * NULL. The message begins in lower case and has no full stop.
 */
G_GNUC_PRINTF(5, 6)
struct finding *finding_new(const char *id, const struct process *process, const struct site *site,
			    const char *variable, const char *message, ...);

/* Where it is about this one mapping as a whole, and not about a step. */
void finding_set_mapping(struct finding *finding, const struct mapping *mapping);

/* The phases in which the constructs of a site ran, as the keys of an object. The caller owns it.
 */
json_t *site_phases(const struct site *site);

/* In the order of the story. Add the headline's site too: JSON has only the locations. */
G_GNUC_PRINTF(3, 4)
void finding_add_site(struct finding *finding, const struct site *site, const char *role, ...);

/* A source file or a binary that is no site. `line` may be 0. */
G_GNUC_PRINTF(4, 5)
void finding_add_file(struct finding *finding, const char *file, uint32_t line, const char *role,
		      ...);

#endif
