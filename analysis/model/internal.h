/* What the files of the model share, and no analysis needs. */
#ifndef OFFTRACE_MODEL_INTERNAL_H
#define OFFTRACE_MODEL_INTERNAL_H

#include "analysis/model/analysis.h"
#include "analysis/model/coverage.h"

struct client {
	const struct analysis *analysis;
	void *self;
	struct slot slot;
};

struct listener {
	step_handler *handle;
	void *self;
};

/* What to do with the events of one type. An offset is 0 where the event has no such field. */
struct route {
	size_t mapping_offset, variable_offset;
	struct listener listeners[2 * MAX_ANALYSES + 1]; /* Up to one without a handler. */
};

struct model {
	struct client clients[MAX_ANALYSES];
	unsigned client_count;
	struct route routes[EVENT_TYPE_COUNT];
	struct slot_sizes sizes; /* Of each object with all its slots. */

	const struct options *options;
	uint64_t part_start, part_end; /* The times of its first event and its last. */
	GHashTable *phase_names;
	struct side_info *info;
	GPtrArray *recordings;
	bool is_damaged;
	GStringChunk *strings;
	struct report *report;
};

/* Calls one of the optional members of struct analysis, in each analysis that has it. */
#define NOTIFY(run, callback, ...) \
	for (const struct client *client_ = (run)->model->clients, \
				 *end_ = client_ + (run)->model->client_count; \
	     client_ < end_; client_++) \
		if (client_->analysis->callback) \
	client_->analysis->callback(client_->self, __VA_ARGS__)

static inline void process_count(struct process *process)
{
	process->run->totals.processes += !process->is_counted;
	process->is_counted = true;
}

/* step.c */
void routes_build(struct model *model);

/* traced_process.c */
struct thread *recording_thread(struct run *run, struct recording *recording,
				const struct event *event);
void process_free(void *data);
void process_identify(struct process *process, const struct event *event);
void processes_label(const struct run *run);

/* ending.c */
void processes_find_endings(const struct run *run);

/* phases.c */
void phases_take_event(const struct step *step);
bool phases_is_in_part(const struct step *step);
const char *phases_innermost(const struct thread *thread);
/* Notes the phase of a construct, or of a step that may lead to a finding. */
void phases_take_step(const struct step *step);
void phases_end_all(struct process *process);
void phases_apply_to_finding(const struct process *process, const struct site *site,
			     const char *variable, struct finding *finding);
void phases_report_part(const struct run *run, struct report *report);

/* sources.c */
void sources_add_unit(const struct step *step);
void sources_add_construct(const struct step *step);

/* names.c */
void names_init(struct process *process);
void names_clear(struct process *process);
void names_take_event(const struct step *step);
void site_define(struct site *site, const struct event_site *event);
void site_borrow_place(struct site *site, const char *where);
void site_borrow_name(struct site *site, const char *name);
/* With an id that no event has. It is a copy of `original`, or without one blank. */
struct site *process_new_site(struct process *process, const struct site *original);

/* call_stacks.c */
void stacks_define(struct process *process, const struct event_site_stack *event);
void stacks_take_error(const struct step *step);
void stacks_take_crash_frame(const struct step *step);
void stacks_finish_crash(struct process *process);
void stacks_clear(struct process *process);

/* array_names.c */
void mapping_set_label(struct mapping *mapping, uint32_t label);
void labels_take_creation(struct step *step, struct mapping *mapping);
/* Replaces step->variable. The step's event names this mapping, which may have ended. */
void labels_apply(struct step *step, uint64_t mapping);
void labels_apply_to_finding(const struct process *process, const char *variable,
			     struct finding *finding);
void labels_free(struct process *process);

/* live_mapping.c. Those that take a step set step->mapping. */
void mapping_take_create(struct step *step);
void mapping_take_count(struct step *step);
void mapping_take_state(struct step *step);
void mapping_take_global(struct step *step);
void mapping_end(struct mapping *mapping);
void mappings_unload(struct process *process, const struct device *device,
		     const struct image *image);
void mappings_drop_unlisted(struct process *process, uint64_t dump_begin);
void mappings_end_all(struct process *process);

/* open_construct.c */
void construct_reset(struct construct *construct, struct process *process);
void construct_take_begin(struct step *step);
void construct_add_item(const struct step *step, enum copy copy);
void construct_close(struct thread *thread);
void construct_release_items(struct construct *construct, const struct thread *thread);
void thread_drop_constructs(struct thread *thread);

/* operation.c */
void operations_take_event(const struct step *step);
void operations_finish_copy(const struct step *step);
void operations_abandon(struct thread *thread);
void operations_drop(struct thread *thread, struct construct *construct);

#endif
