/* A set of a mapping's bytes, one bit each. */
#ifndef OFFTRACE_CHECK_MARKS_H
#define OFFTRACE_CHECK_MARKS_H

#include "src/check/base/range.h"

#define MARKS_PER_WORD 64

/*
 * Empty while `words` is NULL, which it is until the first mark. Ranges are offsets below `size`.
 * Clearing and reading are safe beside each other, and in a signal handler.
 */
struct marks {
	_Atomic uint64_t *words;
	size_t size;
};

void marks_set(struct marks *marks, struct range range);
void marks_clear(struct marks *marks, struct range range);
void marks_free(struct marks *marks);

/* The marks of the 64 bytes from `offset`, which is a multiple of 64. */
uint64_t marks_word(const struct marks *marks, size_t offset);
void marks_add_word(struct marks *marks, size_t offset, uint64_t word);
void marks_remove_word(struct marks *marks, size_t offset, uint64_t word);

/* From the first to the last marked byte of the range; empty if there is none. */
struct range marks_span(const struct marks *marks, struct range range);

static inline bool marks_any(const struct marks *marks, struct range range)
{
	return range_size(marks_span(marks, range)) != 0;
}

/* Extends `span` over the bytes that `word` marks from `offset` on. */
void span_add_word(struct range *span, size_t offset, uint64_t word);

#endif
