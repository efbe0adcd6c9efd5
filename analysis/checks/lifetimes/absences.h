/* mapping-overlap, not-present and update-unmapped: an item did not find the mapping it needed. */
#ifndef OFFTRACE_CHECKS_LIFETIMES_ABSENCES_H
#define OFFTRACE_CHECKS_LIFETIMES_ABSENCES_H

#include "analysis/checks/lifetimes/lifetimes.h"

enum absence_kind {
	ABSENCE_MAPPING_OVERLAP,
	ABSENCE_NOT_PRESENT,
	ABSENCE_UPDATE_UNMAPPED,
};

enum reason {
	REASON_UNKNOWN, /* The trace does not show whether it was ever mapped. */
	REASON_NEVER_MAPPED,
	REASON_RELEASED,
	REASON_PARTLY_MAPPED,
	REASON_OTHER_DEVICE,
};

/* The mapping that explains an absence, as it was then. */
struct related_mapping {
	const struct site *site, *variable, *end_site;
	const struct entry *entry;
	const struct device *device;
	uint64_t host, size;
};

#define MAX_OTHERS 4

struct absence {
	struct absence_key {
		const struct site *site, *variable;
		const struct device *device;
		uint64_t kind; /* enum absence_kind */
	} key;
	uint64_t times, last_construct;
	/* Of the first time. */
	uint64_t host, size;
	uint32_t type;
	bool is_update;
	enum reason reason;
	struct related_mapping related;
	/* Others that the user may have meant, or that are in the way too. */
	struct related_mapping others[MAX_OTHERS];
	unsigned other_count;
	const struct site *mapped_later;
};

static inline bool touches(const struct absence *absence, uint64_t host, uint64_t size)
{
	return ranges_overlap(absence->host, MAX(absence->size, 1), host, size);
}

void absences_take_miss(void *data, const struct step *step);
void absences_take_error(void *data, const struct step *step);
void absences_take_creation(struct process_tallies *tallies, const struct step *step);
void absences_take_state(struct process_tallies *tallies, const struct step *step);
void absences_report(const struct process_tallies *tallies, const struct process *process,
		     struct report *report);

#endif
