/* The HTML report's timeline, collected in memory that does not grow with the run. */
#ifndef OFFTRACE_VIEWS_PICTURE_PICTURE_H
#define OFFTRACE_VIEWS_PICTURE_PICTURE_H

#include "analysis/views/marker.h"
#include "analysis/views/picture/spans.h"

struct lane {
	struct lane_key {
		uint64_t kind;	/* enum mark_kind */
		uint64_t depth; /* Of a phase. */
		const struct process *process;
		const struct thread *thread; /* NULL in the lane that further threads share. */
		const struct device *device;
		/* A mapping lane's clause or global; NULL in the lane that further ones share. */
		const struct site *site, *variable;
		const struct entry *entry;
	} key;
	struct span_lane *spans;
	bool has_history;
	GArray *exhibits; /* Of struct exhibit; or NULL. */
};

/* A mapping that a finding names. The lane's own span for it may be one of a group. */
struct exhibit {
	uint64_t mapping;
	struct span span;
};

/* What a span of work is called. The strings are read last, as they may be defined late. */
struct subject {
	struct subject_key {
		const struct site *site, *variable;
		const struct entry *entry;
		const char *title;
	} key;
	uint32_t number; /* Its index in picture->subjects, plus 1. */
};

struct picture {
	struct marker marker;
	struct slot slot;
	struct tally lanes, subjects;
	/* Mappings overlap and group less well than work does, and must not blur it. */
	struct span_set work, lifetimes;
	GPtrArray *histories;		  /* A lifetime's detail is an index here, plus 1. */
	size_t spare_histories, exhibits; /* Spare ones are of live mappings, and mostly dropped. */
	struct id_map wanted; /* The ids of the ending process's mappings that findings name. */
	uint64_t omitted;     /* Marks that found no lane. */
};

json_t *picture_to_json(const struct picture *picture);

#endif
