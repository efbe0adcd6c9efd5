#include "src/binary/subscripts.h"

#include <stdlib.h>
#include <string.h>

/* The next of these characters that is outside brackets, `::` and conditional expressions. */
static const char *skip_to(const char *at, const char *ends)
{
	for (int depth = 0, conditions = 0; *at; at++) {
		if (at[0] == ':' && at[1] == ':' && strchr(ends, ']'))
			at++;
		else if (!depth && *at == ':' && conditions)
			conditions--;
		else if (!depth && strchr(ends, *at))
			break;
		else if (*at == '?')
			conditions += !depth;
		else
			depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
	}
	return at;
}

static int64_t read_bound(const char *begin, const char *end)
{
	char *after;

	begin += strspn(begin, " ");
	if (begin >= end)
		return BOUND_ABSENT;

	const int64_t value = strtoll(begin, &after, 10);

	return after > begin && value >= 0 && after + strspn(after, "uUlL ") == end
		       ? value
		       : BOUND_COMPUTED;
}

/* Returns the character that ends it. */
static const char *read_subscript(struct subscript *subscript, const char *at, const char *ends)
{
	int64_t *const bounds[] = {&subscript->first, &subscript->extent, &subscript->stride};
	const char *end = at;

	*subscript = (struct subscript){false, BOUND_ABSENT, BOUND_ABSENT, BOUND_ABSENT};
	for (size_t i = 0; i < sizeof(bounds) / sizeof(*bounds); i++, at = end + 1) {
		end = skip_to(at, ends);
		*bounds[i] = read_bound(at, end);
		if (*end != ':')
			break;
		subscript->is_section = true;
	}
	return end;
}

/* Where the brackets that end the expression begin. Fortran has one pair for all dimensions. */
static size_t find_start(const char *expression, size_t length)
{
	const char closing = length && expression[length - 1] == ')' ? ')' : ']';
	const char opening = closing == ')' ? '(' : '[';
	size_t start = length;
	int depth = 0;

	for (size_t i = length; i-- > 0 && (depth || expression[i] == closing);) {
		depth += (expression[i] == closing) - (expression[i] == opening);
		if (!depth)
			start = i;
		if (!depth && closing == ')')
			break;
	}
	return start;
}

void subscripts_parse(struct subscripts *subscripts, const char *expression)
{
	subscripts->start = find_start(expression, strlen(expression));
	subscripts->count = 0;

	const char *at = expression + subscripts->start;
	const char *ends = *at == '(' ? ":,)" : ":]";

	while (*at && strchr("[(,", *at) && subscripts->count < MOST_SUBSCRIPTS) {
		at = read_subscript(&subscripts->list[subscripts->count++], at + 1, ends);
		at += *at == ']' || *at == ')';
	}
	if (*at)
		subscripts->count = 0;
}

bool subscripts_end_with_stride(const char *expression)
{
	struct subscripts subscripts;

	subscripts_parse(&subscripts, expression);
	return subscripts.count && subscript_has_stride(&subscripts.list[subscripts.count - 1]);
}
