/* The subscripts at the end of a clause's expression, as the compiler spells it. */
#ifndef OFFTRACE_BINARY_SUBSCRIPTS_H
#define OFFTRACE_BINARY_SUBSCRIPTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_SUBSCRIPTS 16

/* In place of a number. */
#define BOUND_ABSENT (-1)
#define BOUND_COMPUTED (-2)

struct subscript {
	bool is_section;
	int64_t first;	/* The index, or the section's lower bound. */
	int64_t extent; /* The length in C, and the upper bound in Fortran. */
	int64_t stride;
};

struct subscripts {
	size_t start; /* The length of what precedes them. */
	size_t count; /* 0 if it has none, or too many. */
	struct subscript list[MOST_SUBSCRIPTS];
};

/* Of `s.m[1][0:n:2]` or of `s%m(1,1:n:2)`, in the order of the text. */
void subscripts_parse(struct subscripts *subscripts, const char *expression);

static inline bool subscript_has_stride(const struct subscript *subscript)
{
	return subscript->stride != BOUND_ABSENT && subscript->stride != 1;
}

bool subscripts_end_with_stride(const char *expression);

#endif
