/*
 * The pattern of fresh device memory. It is a quiet NaN as a float or a double, so arithmetic
 * carries it on; no valid address as a pointer; and far from any likely integer. A tag in it tells
 * which block a value came from. Its words are counted from the start of a block's section.
 */
#ifndef OFFTRACE_CHECK_POISON_H
#define OFFTRACE_CHECK_POISON_H

#include "src/check/base/range.h"

#define POISON_WORD sizeof(uint32_t)
#define POISON_TAGS 64

void poison_fill(void *bytes, size_t size, unsigned tag);

/* Whether the word at `bytes` is poison, of any tag. */
bool poison_is_at(const void *bytes);
unsigned poison_tag_at(const void *bytes);

/* Whether fewer bytes than a word's are how that tag's poison starts. */
bool poison_is_prefix(const void *bytes, size_t size, unsigned tag);

/* One bit for each of 64 bytes, set where it is part of a word of poison. */
uint64_t poison_marks(const char *bytes);

/* The offset of the first word of poison, or `size`. */
size_t poison_find(const char *bytes, size_t size);

/* From the first to the last word of poison; empty if there is none. */
struct range poison_span(const char *bytes, size_t size);

/* The unbroken run of poison that holds the word at `offset`. */
struct range poison_run_around(const char *bytes, size_t size, size_t offset);

struct poison_survey {
	struct range span, longest;
	size_t bytes, runs;
};

struct poison_survey poison_survey(const char *bytes, size_t size);

#endif
