#include "src/check/base/byte_marks.h"

#include <stdlib.h>

/* The bits of the word at `offset` that lie in the range, which overlaps it. */
static uint64_t bits_in(struct range range, size_t offset)
{
	uint64_t bits = ~UINT64_C(0);

	if (range.begin > offset)
		bits <<= range.begin - offset;
	if (range.end < offset + MARKS_PER_WORD)
		bits &= ~UINT64_C(0) >> (offset + MARKS_PER_WORD - range.end);
	return bits;
}

#define FOR_EACH_WORD(offset, range) \
	for (size_t offset = round_down((range).begin, MARKS_PER_WORD); \
	     range_size(range) && offset < (range).end; offset += MARKS_PER_WORD)

uint64_t marks_word(const struct marks *marks, size_t offset)
{
	return marks->words ? load_relaxed(&marks->words[offset / MARKS_PER_WORD]) : 0;
}

void marks_add_word(struct marks *marks, size_t offset, uint64_t word)
{
	if (!word)
		return;
	if (!marks->words)
		marks->words = must_allocate(marks->size / MARKS_PER_WORD + 1, sizeof(word));
	store_relaxed(&marks->words[offset / MARKS_PER_WORD], marks_word(marks, offset) | word);
}

void marks_remove_word(struct marks *marks, size_t offset, uint64_t word)
{
	if (marks_word(marks, offset) & word)
		store_relaxed(&marks->words[offset / MARKS_PER_WORD],
			      marks_word(marks, offset) & ~word);
}

void marks_set(struct marks *marks, struct range range)
{
	FOR_EACH_WORD(offset, range)
		marks_add_word(marks, offset, bits_in(range, offset));
}

void marks_clear(struct marks *marks, struct range range)
{
	if (!marks->words)
		return;
	FOR_EACH_WORD(offset, range) {
		_Atomic uint64_t *word = &marks->words[offset / MARKS_PER_WORD];
		uint64_t kept = ~bits_in(range, offset);

		if (!load_relaxed(word))
			continue;
		if (kept)
			atomic_fetch_and(word, kept);
		else
			store_relaxed(word, 0);
	}
}

void marks_free(struct marks *marks)
{
	free(marks->words);
	marks->words = NULL;
}

void span_add_word(struct range *span, size_t offset, uint64_t word)
{
	if (!word)
		return;

	size_t first = offset + __builtin_ctzll(word);

	span->begin = range_size(*span) ? smaller(span->begin, first) : first;
	span->end = larger(span->end, offset + MARKS_PER_WORD - __builtin_clzll(word));
}

struct range marks_span(const struct marks *marks, struct range range)
{
	struct range span = {0};

	if (!marks->words)
		return span;
	FOR_EACH_WORD(offset, range) {
		span_add_word(&span, offset, marks_word(marks, offset) & bits_in(range, offset));
		if (range_size(span))
			break;
	}
	for (size_t end = round_up(range.end, MARKS_PER_WORD); range_size(span) && end > span.end;
	     end -= MARKS_PER_WORD) {
		size_t offset = end - MARKS_PER_WORD;

		span_add_word(&span, offset, marks_word(marks, offset) & bits_in(range, offset));
	}
	return span;
}
