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
struct scene {
	const struct process *process;
	struct slot slot;
	struct sources sources;
	struct failure first_error, fatal_error;
	uint64_t error_count;
	/* From process_end on: one struct activity for each thread, the likeliest culprit first. */
	GArray *activities;
};

static inline struct watch *scene_watch(const struct scene *scene, const struct thread *thread)
{
	return thread_slot(thread, scene->slot);
}

static inline const struct activity *scene_activity(const struct scene *scene, unsigned index)
{
	return &g_array_index(scene->activities, struct activity, index);
}

/* When the launcher stopped it or saw it end; failing that, its last event. */
uint64_t scene_end_time(const struct scene *scene);

/* "died of SIGSEGV (Segmentation fault)". It lasts as long as the run. */
const char *scene_ending(const struct scene *scene);

/* crash or hang, if the process earned one. */
void verdict_report(const struct scene *scene, struct report *report);

/* How it ended and its first error; after an abnormal end, its threads and mappings too. */
void tables_report(const struct scene *scene, struct report *report);

#endif
