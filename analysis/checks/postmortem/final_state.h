/* A process as its last event left it. */
#ifndef OFFTRACE_CHECKS_POSTMORTEM_FINAL_STATE_H
#define OFFTRACE_CHECKS_POSTMORTEM_FINAL_STATE_H

#include "analysis/checks/postmortem/activity.h"
#include "analysis/model/sources.h"

struct failure {
	const char *message; /* NULL if there was none. */
	enum error_kind kind;
	const struct thread *thread;
	const struct site *site, *variable;
	uint64_t time;
};

/* A process's slot. */
struct final_state {
	const struct process *process;
	struct slot slot;
	struct failure first_error, fatal_error;
	uint64_t error_count;
	/* From process_end on: one struct activity for each thread, the likeliest cause first. */
	GArray *activities;
};

static inline struct thread_log *state_thread_log(const struct final_state *state,
						  const struct thread *thread)
{
	return thread_slot(thread, state->slot);
}

static inline const struct activity *state_activity(const struct final_state *state, unsigned index)
{
	return &g_array_index(state->activities, struct activity, index);
}

/* When the launcher stopped it or saw it end; failing that, its last event. */
uint64_t state_end_time(const struct final_state *state);

/* "died of SIGSEGV (Segmentation fault)". It lasts as long as the run. */
const char *state_ending(const struct final_state *state);

/* crash or hang, if the process ended in one. */
void ending_findings_report(const struct final_state *state, struct report *report);

/* How it ended and its first error; after an abnormal end, its threads and mappings too. */
void ending_tables_report(const struct final_state *state, struct report *report);

void ending_tables_conclude(struct report *report);

#define NORMAL_ENDING "ended normally"

#endif
