/*
 * Pinned memory that small copies from the device pass through. The driver finishes a copy to
 * pageable memory before it returns, so three small results would otherwise cost three waits.
 */
#ifndef OFFTRACE_CUDA_STAGING_H
#define OFFTRACE_CUDA_STAGING_H

#include "driver.h"

#define STAGING_COPIES 64

/* Zeroed, it is ready for use. Its buffer stays for the next construct. */
struct staging {
	char *buffer;
	bool is_unavailable;
	size_t used;
	size_t count;
	struct staged_copy {
		char *to;
		const char *from;
		size_t size;
	} copies[STAGING_COPIES];
};

/* Where the device should put bytes that are meant for `to`: maybe `to` itself. */
void *staging_reserve(struct staging *staging, void *to, size_t size);
/* Takes back the last reservation, whose copy could not be queued. */
void staging_cancel(struct staging *staging, const void *place);
/* Whether a staged copy has yet to write to this range. */
bool staging_overlaps(const struct staging *staging, const void *host, size_t size);
/* Passes the bytes on, once the stream is idle. */
void staging_deliver(struct staging *staging);
void staging_discard(struct staging *staging);

#endif
