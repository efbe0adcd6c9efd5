/*
 * Under --check-data=exact, what stands in for changes.c's comparisons. It keeps each byte that is
 * marked `stale` or `unfetched` undefined on the side that lacks the new value. So one that is
 * defined again has been written, even if with the same value. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_OUTDATED_H
#define OFFTRACE_CHECK_OUTDATED_H

#include "src/check/memory/mirror.h"

struct outdated_look {
	bool has_changes;   /* The other side lacks something that it did not before. */
	bool has_caught_up; /* This side computed the other's values from its own old ones. */
};

/* Finds what was written on one side, and taints it on the other. */
struct outdated_look outdated_look(struct mirror *mirror, enum copy_side side, uint32_t label);

/* Gives all the side's outdated bytes this label. It must have just been looked at. */
void outdated_relabel(struct mirror *mirror, enum copy_side side, uint32_t label);

/* The side's bytes at these offsets are about to be copied, or replaced: they are good again. */
void outdated_forgive(struct mirror *mirror, enum copy_side side, struct range offsets);

/*
 * Memcheck reports a value where it is used, which may be far from where it was read. So a byte
 * beside some of the outdated ones is fenced, and tells the reading line. Any of the above removes
 * the side's fence.
 */
void outdated_place_fence(struct mirror *mirror, enum copy_side side, uint32_t label);

/* The mapping ends. What the host never fetched stays tainted. */
void outdated_end(struct mirror *mirror);

/* These host bytes are sent to a device or freed: what an ended mapping left there is good again.
 */
void outdated_forgive_leftovers(struct range addresses);

#endif
