/*
 * The run as marks: things with a start and an end, for the HTML report and the timeline to draw.
 * An analysis whose `self` begins with a struct marker can use these handlers as its own.
 */
#ifndef OFFTRACE_VIEWS_MARKER_H
#define OFFTRACE_VIEWS_MARKER_H

#include "analysis/model/analysis.h"
#include "analysis/util/tally.h"

enum mark_kind {
	MARK_CONSTRUCT,
	MARK_KERNEL,
	MARK_TO_DEVICE,
	MARK_FROM_DEVICE,
	MARK_BETWEEN_DEVICES,
	MARK_ALLOCATION,
	MARK_RELEASE,
	MARK_MEMORY, /* The device held `bytes` throughout. */
	MARK_MAPPING,
	MARK_PHASE,
	MARK_ENDING, /* The moment of a crash, or of a stop. */
};

/* It is handed on when it ends, or at the end of the trace if it never does. */
struct mark {
	enum mark_kind kind;
	const struct process *process;
	const struct device *device;
	uint64_t start, end; /* Nanoseconds after run->start; `end` is not the smaller. */
	uint64_t bytes;
	/* Each is NULL where it does not apply. */
	const struct thread *thread;
	const struct site *site, *variable;
	const struct entry *entry; /* A kernel, or a global. */
	const struct mapping *mapping;
	const struct phase *phase;
	const char *title; /* For what has no better name. It lasts as long as the run. */
};

struct marker {
	const struct run *run;
	void (*draw)(void *self, const struct mark *mark);
	struct tally gauges;
};

void marker_clear(struct marker *marker);

/* The variable, the kernel or the title, by what is defined so far. It lasts as long as the run. */
const char *mark_name(const struct mark *mark);

void marker_on_construct_end(void *self, const struct step *step);
void marker_on_operation(void *self, const struct operation *operation);
void marker_on_mapping_begin(void *self, struct mapping *mapping);
void marker_on_mapping_end(void *self, struct mapping *mapping);
void marker_on_phase_end(void *self, const struct process *process, const struct phase *phase,
			 uint64_t time);
void marker_on_process_end(void *self, struct process *process, struct report *report);
void marker_on_finish(void *self, struct report *report);

#endif
