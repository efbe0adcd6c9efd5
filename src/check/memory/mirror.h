/* What the checks know of one mapping. Under the layers' lock, unless a comment says otherwise. */
#ifndef OFFTRACE_CHECK_MIRROR_H
#define OFFTRACE_CHECK_MIRROR_H

#include "src/check/base/byte_marks.h"
#include "src/check/memory/baseline.h"
#include "src/check/memory/block.h"

struct mirror {
	struct layer *layer;
	struct range id; /* The mapping's id, as a range of one. */
	struct range host, device;
	struct block *block; /* NULL for a global or an associated range. */
	uint32_t variable;
	uint32_t image;		   /* Of a global. */
	atomic_bool has_lost_host; /* The host's memory is freed, or was never all there. */

	struct baseline baseline;
	struct marks pointers; /* Each side has its own value here, by design. */

	/* The host had changed these when a `to` skipped them, and the device still has old ones.
	 */
	struct marks stale;
	bool is_stale;		/* It is in the layer's list. */
	bool has_plain_change;	/* Some of the stale bytes were changed by the host alone. */
	size_t inexact_chunks;	/* How many were marked wherever the two sides differ. */
	struct marks requested; /* An explicit `from` skipped these, and none has fetched them. */
	uint64_t equal_at;	/* The layer's activity when the sides were last made equal. */
	bool was_read_by_routine;

	TAILQ_ENTRY(mirror) stale_link, global_link;
	LIST_ENTRY(mirror) link;
};

LIST_HEAD(mirror_list, mirror);
extern struct mirror_list all_mirrors;

/* NULL if the device's range is already another mapping's. `image` is 0 except for a global. */
struct mirror *mirror_new(struct layer *layer, uint64_t id, struct range host, uintptr_t device,
			  uint32_t image);
void mirror_free(struct mirror *mirror);

/* The mapping is deleted, though its last copy may still come. */
void mirror_leave_host(struct mirror *mirror);

void mirror_set_stale(struct mirror *mirror, bool is_stale);

/* Each gives NULL if there is none. */
struct mirror *mirror_by_id(uint64_t id);
struct mirror *mirror_on_device(const struct layer *layer, struct range addresses);

/* Whether it lies in a block or a mapping of any device. */
bool address_is_on_device(uintptr_t address);

/* These two do not need the lock. Each gives the id of a mapping with a byte in the range, or 0. */
uint64_t mirror_id_on_host(const struct layer *layer, struct range addresses);
/* That mapping has lost its host memory, and is not given again. */
uint64_t mirror_lose_host(struct layer *layer, struct range addresses);

void mirrors_at_fork(enum fork_stage stage);

static inline struct range mirror_offsets(const struct mirror *mirror)
{
	return range_at(0, range_size(mirror->host));
}

/* The device's bytes at these offsets, as layer_view gives them. */
static inline const char *mirror_view(struct mirror *mirror, struct range offsets)
{
	return layer_view(mirror->layer,
			  range_at(mirror->device.begin + offsets.begin, range_size(offsets)),
			  mirror->device);
}

#endif
