/* What a host-device kernel does with the host's addresses that it is given. */
#ifndef OFFTRACE_CHECK_POINTERS_POINTER_USES_H
#define OFFTRACE_CHECK_POINTERS_POINTER_USES_H

#include "src/check/pointers/suspects.h"
#include "src/check/traps/watchpoints.h"

/* Under the layers' lock, before any page is closed. It may add suspects that the code leads to. */
void pointer_uses_judge(struct suspects *suspects, const struct launch *launch,
			const struct offtrace_launch *call);

/* The host's functions at which the launching thread is watched. */
struct call_watches {
	struct call_watch {
		int descriptor;
		struct suspect *suspect;
	} list[WATCHPOINT_COUNT];
	size_t count;
};

/* Without the lock, just before the kernel. */
struct call_watches call_watches_start(struct suspects *suspects);
/* Just after it: marks the suspects through which it has called. */
void call_watches_end(const struct call_watches *watches);

#endif
