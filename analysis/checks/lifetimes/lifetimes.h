/* The parts of the lifetimes analysis. */
#ifndef OFFTRACE_CHECKS_LIFETIMES_LIFETIMES_H
#define OFFTRACE_CHECKS_LIFETIMES_LIFETIMES_H

#include "analysis/model/analysis.h"
#include "analysis/util/tally.h"

/* The mappings that one clause item makes on one device. */
struct origin {
	struct origin_key {
		const struct site *site, *variable;
		const struct entry *entry;
		const struct device *device;
		uint64_t position; /* Among the construct's items, for one without a name. */
	} key;
	/* A struct's span gets its name from a member, and a state dump may tell a site late. */
	const struct site *variable, *site;
	uint64_t times, largest, live;
	uint64_t lifetime, longest;
};

/* A data construct that has changed a mapping's counts. Target regions balance by themselves. */
struct holder {
	const struct site *site;
	uint32_t enters, exits;
};

/* The slot beside each mapping. */
struct life {
	struct origin *origin;
	struct holder first;
	GArray *others; /* Or NULL, as for most mappings. */
};

/* A mapping that has been deleted. */
struct release {
	const struct origin *origin;
	const struct site *site;
	uint64_t host, size, time;
	bool is_by_region;
};

#define REMEMBERED_RELEASES 16384
#define AWAITED_ABSENCES 16

/* The slot beside each process. */
struct process_tallies {
	struct tally origins, changes;
	struct tally absences, miscompiled;
	/* The latest absences that a later mapping may yet explain. */
	struct absence *awaited[AWAITED_ABSENCES];
	unsigned awaited_count;
};

struct lifetimes {
	struct slot slot;
	const struct run *run;
	struct release releases[REMEMBERED_RELEASES]; /* A ring, for all processes. */
	uint64_t release_count;
};

/* origins.c: each site's mappings and the changes of their counts. */
void origins_begin(struct process_tallies *tallies, struct life *life,
		   const struct mapping *mapping, uint64_t position);
void origins_take_change(struct process_tallies *tallies, struct origin *origin,
			 const struct step *step);
void origins_end(struct origin *origin, const struct mapping *mapping, uint64_t end);
void origins_report(struct process_tallies *tallies, struct process *process,
		    struct section *section);

/* miscompiled.c */
void miscompiled_take(void *data, const struct step *step);
void miscompiled_report(const struct process_tallies *tallies, const struct process *process,
			struct report *report);

/* leaks.c */
void life_take_change(struct life *life, const struct step *step);
/* By mapping, how many threads hold it in an unfinished construct. The caller clears the result. */
struct id_map leaks_count_running(const struct process *process);
void leak_report(const struct life *life, const struct mapping *mapping,
		 const struct id_map *running, struct report *report);

#endif
