/*
 * Which of a program's repeated steps are checked. Each pair of a kernel and its data always is the
 * first time. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_SAMPLING_H
#define OFFTRACE_CHECK_SAMPLING_H

#include "src/check/base/runtime_calls.h"

enum occasion_kind {
	OCCASION_BOUNDS,
	OCCASION_CHANGES,
	OCCASION_DISCARD,
	OCCASION_FREED,
	OCCASION_POINTERS,
	OCCASION_SEALS,
	OCCASION_STALE,
	OCCASION_UNCHECKED,
	OCCASION_UNREACHED,
	OCCASION_UNWRITTEN,
	OCCASION_WALK,
};

/* Counts one more occasion for this check of this step and data. It may forget earlier ones. */
uint64_t occasion_count(uint64_t step, uint64_t data, enum occasion_kind kind);

/* A check whose answer seldom changes is made at first, then ever more rarely. */
static inline bool occasion_is_sampled(uint64_t count)
{
	return is_exact || count <= 4 || !(count & (count - 1));
}

/*
 * The others are made for as long as they take only a share of the run's time. The time comes in
 * bursts, since a change can be laid at a kernel's door only if the step before was checked too.
 */
bool sampling_has_time(void);

/* Whether there is enough even for checks that have found nothing many times. */
bool sampling_has_plenty(void);

/* Counts what the checks have taken since the moment `start`. */
void sampling_charge(uint64_t start);

/* Says that something went unchecked, once for each reason and `origin`. */
void sampling_admit(enum blind_spot reason, uint64_t origin, uint64_t mapping, uint32_t variable);

#endif
