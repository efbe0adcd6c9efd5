/*
 * Compares memory at the processor's own speed while the program runs under Valgrind. What these
 * give is defined, whatever memcheck thinks of the bytes. Under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_LINES_H
#define OFFTRACE_CHECK_LINES_H

#include "src/check/base/byte_marks.h"

#define LINE_COUNT 64
#define LINES_SIZE ((size_t)LINE_COUNT * MARKS_PER_WORD)

/* One bit for each of up to 4096 bytes. */
struct lines {
	uint64_t words[LINE_COUNT];
};

#define FOR_EACH_LINE_WORD(line) for (size_t line = 0; line < LINE_COUNT; line++)

/* Sets the bits of the bytes that differ, unless `lines` is NULL. Returns whether there are any. */
bool lines_differing(struct lines *lines, const char *a, const char *b, size_t size);

/*
 * How many pieces of 4096 bytes, of the first `count`, are equal to their copies. The pointers to
 * those, which may be NULL, are `stride` bytes apart.
 */
size_t lines_count_equal(const char *bytes, char *const *copies, size_t stride, size_t count);

/* The address of the first aligned word whose value is one of `values`, or the range's end. */
uintptr_t lines_find_word(struct range addresses, struct range values);

/* The marks of the 4096 bytes from `offset`. Returns whether there are any. */
bool lines_of_marks(struct lines *lines, const struct marks *marks, size_t offset);

/* Like host_memory_read. */
bool lines_read(char *to, uintptr_t from, size_t size);

bool lines_any(const struct lines *lines);

/* The offset of the first bit. There must be one. */
size_t lines_first(const struct lines *lines);

/* All four bits of each aligned group that has one. Memcheck keeps one origin for such a group. */
static inline uint64_t whole_groups(uint64_t word)
{
	return ((word | word >> 1 | word >> 2 | word >> 3) & UINT64_C(0x1111111111111111)) * 15;
}

#endif
