#include "staging.h"

#include <string.h>

enum {
	BUFFER_SIZE = 256 * 1024,
	LARGEST_COPY = 32 * 1024,
	ALIGNMENT = 64
};

/* Copies work without the buffer, so failing to get one is no error. */
static bool has_buffer(struct staging *staging)
{
	if (!staging->buffer && !staging->is_unavailable)
		staging->is_unavailable = driver.cuMemAllocHost((void **)&staging->buffer,
								BUFFER_SIZE) != CUDA_SUCCESS;
	return !staging->is_unavailable;
}

void *staging_reserve(struct staging *staging, void *to, size_t size)
{
	char *place;

	if (size > LARGEST_COPY || size > BUFFER_SIZE - staging->used ||
	    staging->count == STAGING_COPIES || !has_buffer(staging))
		return to;
	place = staging->buffer + staging->used;
	staging->copies[staging->count++] = (struct staged_copy){to, place, size};
	staging->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	return place;
}

void staging_cancel(struct staging *staging, const void *place)
{
	if (staging->count && staging->copies[staging->count - 1].from == place)
		staging->count--;
}

bool staging_overlaps(const struct staging *staging, const void *host, size_t size)
{
	for (size_t i = 0; i < staging->count; i++) {
		uintptr_t to = (uintptr_t)staging->copies[i].to;

		if (to < (uintptr_t)host + size && (uintptr_t)host < to + staging->copies[i].size)
			return true;
	}
	return false;
}

void staging_deliver(struct staging *staging)
{
	for (size_t i = 0; i < staging->count; i++)
		memcpy(staging->copies[i].to, staging->copies[i].from, staging->copies[i].size);
	staging_discard(staging);
}

void staging_discard(struct staging *staging)
{
	staging->count = 0;
	staging->used = 0;
}
