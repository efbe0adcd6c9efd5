#include "src/check/base/poison.h"

#include <immintrin.h>
#include <string.h>

#define PATTERN UINT32_C(0x7ffc0a5b)
#define TAG_SHIFT 12
#define TAG_BITS ((uint32_t)(POISON_TAGS - 1) << TAG_SHIFT)
#define LINE 64

static uint32_t word_at(const void *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

void poison_fill(void *bytes, size_t size, unsigned tag)
{
	__m128i vector = _mm_set1_epi32((int)(PATTERN | tag << TAG_SHIFT));
	size_t done = 0;

	for (; done + sizeof(vector) <= size; done += sizeof(vector))
		memcpy((char *)bytes + done, &vector, sizeof(vector));
	memcpy((char *)bytes + done, &vector, size - done);
}

bool poison_is_at(const void *bytes)
{
	return (word_at(bytes) & ~TAG_BITS) == PATTERN;
}

unsigned poison_tag_at(const void *bytes)
{
	return (word_at(bytes) & TAG_BITS) >> TAG_SHIFT;
}

bool poison_is_prefix(const void *bytes, size_t size, unsigned tag)
{
	uint32_t word = PATTERN | tag << TAG_SHIFT;

	return size < sizeof(word) && !memcmp(bytes, &word, size);
}

static __m128i poison_lanes(const char *bytes)
{
	__m128i words = _mm_loadu_si128((const __m128i *)(const void *)bytes);

	return _mm_cmpeq_epi32(_mm_or_si128(words, _mm_set1_epi32(TAG_BITS)),
			       _mm_set1_epi32(PATTERN | TAG_BITS));
}

uint64_t poison_marks(const char *bytes)
{
	uint64_t marks = 0;

	for (size_t at = 0; at < LINE; at += sizeof(__m128i))
		marks |= (uint64_t)_mm_movemask_epi8(poison_lanes(bytes + at)) << at;
	return marks;
}

static bool line_has_poison(const char *line)
{
	return _mm_movemask_epi8(
		_mm_or_si128(_mm_or_si128(poison_lanes(line), poison_lanes(line + 16)),
			     _mm_or_si128(poison_lanes(line + 32), poison_lanes(line + 48))));
}

/* Every small copy is searched whole. Returns how many bytes from the start have none. */
__attribute__((target("avx2"))) static size_t skip_clean_lines_avx2(const char *bytes, size_t size)
{
	const __m256i tag = _mm256_set1_epi32(TAG_BITS),
		      poison = _mm256_set1_epi32(PATTERN | TAG_BITS);
	const size_t step = 2 * (size_t)LINE;
	size_t at = 0;

	for (; at + step <= size; at += step) {
		__m256i found = {0};

#pragma GCC unroll 4
		for (size_t part = 0; part < step; part += sizeof(found))
			found |= _mm256_cmpeq_epi32(
				_mm256_loadu_si256((const void *)(bytes + at + part)) | tag,
				poison);
		if (_mm256_movemask_epi8(found))
			break;
	}
	return at;
}

size_t poison_find(const char *bytes, size_t size)
{
	size_t at = __builtin_cpu_supports("avx2") ? skip_clean_lines_avx2(bytes, size) : 0;

	while (at + LINE <= size && !line_has_poison(bytes + at))
		at += LINE;
	for (; at + POISON_WORD <= size; at += POISON_WORD)
		if (poison_is_at(bytes + at))
			return at;
	return size;
}

struct range poison_span(const char *bytes, size_t size)
{
	struct range span = {poison_find(bytes, size), round_down(size, POISON_WORD)};

	while (range_size(span) > LINE && !line_has_poison(bytes + span.end - LINE))
		span.end -= LINE;
	while (range_size(span) && !poison_is_at(bytes + span.end - POISON_WORD))
		span.end -= POISON_WORD;
	return span;
}

static size_t run_end(const char *bytes, size_t size, size_t at)
{
	while (at + LINE <= size && poison_marks(bytes + at) == ~UINT64_C(0))
		at += LINE;
	while (at + POISON_WORD <= size && poison_is_at(bytes + at))
		at += POISON_WORD;
	return at;
}

struct range poison_run_around(const char *bytes, size_t size, size_t offset)
{
	struct range run = {offset, run_end(bytes, size, offset)};

	while (run.begin && poison_is_at(bytes + run.begin - POISON_WORD))
		run.begin -= POISON_WORD;
	return run;
}

struct poison_survey poison_survey(const char *bytes, size_t size)
{
	struct poison_survey survey = {0};

	for (size_t at = poison_find(bytes, size); at < size;
	     at += poison_find(bytes + at, size - at)) {
		struct range run = {at, run_end(bytes, size, at + POISON_WORD)};

		if (!survey.runs++)
			survey.span.begin = run.begin;
		if (range_size(run) > range_size(survey.longest))
			survey.longest = run;
		survey.bytes += range_size(run);
		survey.span.end = run.end;
		at = run.end;
	}
	return survey;
}
