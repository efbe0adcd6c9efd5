/* What one access of a kernel means for a watch. It runs in a signal handler, under the watches'
 * lock. */
#ifndef OFFTRACE_CHECK_VERDICTS_H
#define OFFTRACE_CHECK_VERDICTS_H

#include "src/check/traps/trap.h"
#include "src/check/watch/watch_order.h"

struct watch {
	bool is_active;
	struct watch_order order;
	struct range pages;
	unsigned pages_opened;
	bool is_settled;    /* It saw the read. */
	bool is_blind;	    /* Some of its pages were opened before that. */
	bool saw_write;	    /* Anywhere in the mapping, */
	bool saw_overwrite; /* and of stale bytes. */
	bool is_raced; /* It has stepped a thread of a team, while the others got through unseen. */
};

/* Whether it watches stale bytes among these addresses. */
bool watch_has_stale(const struct watch *watch, struct range addresses);

/* `page` is open. Returns whether it still holds bytes that concern the watch. */
bool watch_judge(struct watch *watch, const struct access *access, struct range page);

/* For a WATCH_STALE that has ended. */
enum stale_use watch_verdict(const struct watch *watch);

#endif
