/* What a thread had in flight at its last event, in words. */
#ifndef OFFTRACE_CHECKS_POSTMORTEM_ACTIVITY_H
#define OFFTRACE_CHECKS_POSTMORTEM_ACTIVITY_H

#include "analysis/checks/trail.h"

/* In rising order of how likely a process is to die in it. */
enum activity_kind {
	ACTIVITY_NONE,
	ACTIVITY_WAIT,
	ACTIVITY_CONSTRUCT,
	ACTIVITY_INIT,
	ACTIVITY_KERNEL,
	ACTIVITY_COPY,
};

/* The start-up steps nest: an image's constructors, in its initialisation. */
enum stage_kind {
	STAGE_DEVICE,
	STAGE_IMAGE,
	STAGE_CONSTRUCTORS,
	STAGE_DESTRUCTORS,
	STAGE_WAIT,
	STAGE_COUNT,
};

struct stage {
	uint64_t since; /* 0 when the thread is not in it. */
	int32_t device;
	uint32_t image, holder;
};

/* A thread's slot: what the model does not keep. */
struct thread_log {
	struct trail trail;
	struct stage stages[STAGE_COUNT];
	uint64_t longest_pause; /* Between two of its events. */
	const struct site *last_site;
};

void thread_log_take_step(struct thread_log *thread_log, const struct step *step);
/* For the events that begin and end a stage. */
void thread_logs_take_stage(struct slot slot, const struct step *step);

struct activity {
	enum activity_kind kind;
	const struct thread *thread;
	const struct construct *construct;
	const struct site *site;
	const struct entry *kernel; /* For ACTIVITY_KERNEL. */
	const char *variable;	    /* For ACTIVITY_COPY. */
	uint64_t since;
	const char *text; /* "running kernel main:12 on device 0". It lasts as long as the run. */
};

struct activity thread_log_activity(const struct thread_log *thread_log,
				    const struct thread *thread);

#endif
