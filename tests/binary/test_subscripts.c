/* The subscripts of a clause's expression. */
#include "src/binary/subscripts.h"
#include "tests/harness/unit.h"

static void assert_subscript(const struct subscript *subscript, bool is_section, int64_t first,
			     int64_t extent, int64_t stride)
{
	assert_int_equal(subscript->is_section, is_section);
	assert_int_equal(subscript->first, first);
	assert_int_equal(subscript->extent, extent);
	assert_int_equal(subscript->stride, stride);
}

static void only_the_last_members_subscripts_count(void **state)
{
	struct subscripts found;

	(void)state;
	subscripts_parse(&found, "s[7].m[i[0]][1:ns::n:2UL][:]");
	assert_int_equal(found.start, 6);
	assert_int_equal(found.count, 3);
	assert_subscript(&found.list[0], false, BOUND_COMPUTED, BOUND_ABSENT, BOUND_ABSENT);
	assert_subscript(&found.list[1], true, 1, BOUND_COMPUTED, 2);
	assert_subscript(&found.list[2], true, BOUND_ABSENT, BOUND_ABSENT, BOUND_ABSENT);
}

static void fortran_has_one_pair_of_brackets(void **state)
{
	struct subscripts found;

	(void)state;
	subscripts_parse(&found, "g(2)%m(::2,max(i,j):9)");
	assert_int_equal(found.count, 2);
	assert_subscript(&found.list[0], true, BOUND_ABSENT, BOUND_ABSENT, 2);
	assert_subscript(&found.list[1], true, BOUND_COMPUTED, 9, BOUND_ABSENT);
}

static void a_colon_of_another_kind_is_no_stride(void **state)
{
	static const char *const plain[] = {
		"a",	      "",     "a[0:n:1]", "a[0:x ? 1 : 2]", "a[0:std::size(a)]",
		"a[0:2:2].b", "(*p)", "a]",	  "a[1:2"};

	(void)state;
	for (size_t i = 0; i < sizeof(plain) / sizeof(*plain); i++)
		assert_false(subscripts_end_with_stride(plain[i]));
	assert_true(subscripts_end_with_stride("a[x ? 1 : 2:n:step]"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_last_members_subscripts_count),
		cmocka_unit_test(fortran_has_one_pair_of_brackets),
		cmocka_unit_test(a_colon_of_another_kind_is_no_stride),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
