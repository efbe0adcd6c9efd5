/* Reference counts, modifiers, sections and updates. */
#include <stdint.h>

#include "cases.h"

CASE(each_map_type_copies_its_own_way)
{
	int in = 1, out = 2, both = 3, scratch = 4;

#pragma omp target map(to : in) map(from : out) map(tofrom : both) map(alloc : scratch)
	{
		scratch = in + both;
		in = out = both = scratch + 1;
	}
	EXPECT(in == 1 && out == 5 && both == 5 && scratch == 4);
	EXPECT(!present(&in) && !present(&out) && !present(&both) && !present(&scratch));
}

CASE(only_the_first_and_last_reference_copy)
{
	int x = 1;

#pragma omp target enter data map(to : x)
	x = 2;
#pragma omp target enter data map(to : x)
	EXPECT_EQUAL(device_value(&x), 1);
#pragma omp target exit data map(from : x)
	EXPECT(x == 2 && present(&x));
#pragma omp target exit data map(from : x)
	EXPECT(x == 1 && !present(&x));
}

CASE(always_copies_at_any_count)
{
	int x = 1;

#pragma omp target data map(to : x)
	{
		x = 2;
#pragma omp target map(always, tofrom : x)
		x *= 10;
		EXPECT_EQUAL(x, 20);
	}
}

CASE(delete_ends_every_reference_without_a_copy)
{
	int x = 1;

	for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : x)
	}
	x = 2;
#pragma omp target exit data map(delete : x)
	EXPECT(x == 2 && !present(&x));
#pragma omp target exit data map(from : x)
#pragma omp target update from(x)
	EXPECT(x == 2 && !present(&x));
}

CASE(hold_survives_release_and_delete)
{
	int x = 1;

#pragma omp target data map(ompx_hold, tofrom : x)
	{
#pragma omp target exit data map(release : x)
#pragma omp target enter data map(to : x)
#pragma omp target exit data map(delete : x)
		x = 2;
		EXPECT_EQUAL(device_value(&x), 1);
	}
	EXPECT(x == 1 && !present(&x));
}

CASE(dynamic_count_outlives_hold)
{
	int x = 1;

#pragma omp target data map(ompx_hold, tofrom : x)
	{
#pragma omp target enter data map(alloc : x)
		x = 2;
	}
	EXPECT(x == 2 && present(&x));
#pragma omp target exit data map(from : x)
	EXPECT(x == 1 && !present(&x));
}

CASE(present_accepts_a_part_of_a_mapping)
{
	int a[8] = {0};

#pragma omp target data map(a)
	{
#pragma omp target map(present, alloc : a [2:2])
		a[3] = 7;
#pragma omp target update from(present : a [3:1])
		EXPECT_EQUAL(a[3], 7);
	}
}

CASE(section_is_addressed_from_its_base)
{
	int *p = new_numbers(100);

#pragma omp target map(p [90:5])
	p[92] = -p[94];
	EXPECT_EQUAL(p[92], -94);
	free(p);
}

CASE(adjacent_sections_are_separate)
{
	int *p = new_numbers(8);

#pragma omp target enter data map(to : p [0:4])
	EXPECT(present(&p[3]) && !present(&p[4]));
#pragma omp target enter data map(to : p [4:4])
#pragma omp target exit data map(delete : p [0:4])
	EXPECT(!present(&p[3]) && device_value(&p[4]) == 4);
#pragma omp target exit data map(release : p [5:1])
	EXPECT(!present(&p[4]));
	free(p);
}

CASE(last_reference_copies_only_its_own_section)
{
	int a[4] = {0};

#pragma omp target enter data map(to : a)
#pragma omp target
	a[0] = a[1] = a[2] = 5;
#pragma omp target exit data map(from : a [1:1])
	EXPECT(a[0] == 0 && a[1] == 5 && a[2] == 0 && !present(a));
}

CASE(implicit_map_reuses_a_mapped_part)
{
	int a[100] = {0};

#pragma omp target data map(a [40:10])
#pragma omp target
	a[45] = 1;
	EXPECT(a[45] == 1 && !present(&a[45]));
}

CASE(zero_length_section_allocates_nothing)
{
	int x = 1, *p = &x;

#pragma omp target data map(p [0:0])
	EXPECT(!present(p));
}

CASE(pointer_before_its_mapped_section_is_translated)
{
	int *p = new_numbers(16);

#pragma omp target data map(p [8:4])
	{
#pragma omp target
		p[9] = -1;
		EXPECT_EQUAL(p[9], 9);
	}
	EXPECT_EQUAL(p[9], -1);
	free(p);
}

CASE(unmapped_pointer_arrives_as_its_compiler_expects)
{
	int x, *p = &x, *null = NULL;
	uintptr_t seen = 0, seen_null = 1;

#pragma omp target map(from : seen, seen_null)
	{
		seen = (uintptr_t)p;
		seen_null = (uintptr_t)null;
	}
	EXPECT(seen == (__clang_major__ >= 16 ? (uintptr_t)p : 0) && seen_null == 0);
}

CASE(devices_have_separate_tables)
{
	int x = 1;

#pragma omp target enter data map(to : x) device(1)
	EXPECT(omp_target_is_present(&x, 1) && !omp_target_is_present(&x, 0));
#pragma omp target map(x) device(0)
	x = 2;
	EXPECT_EQUAL(x, 2);
#pragma omp target exit data map(from : x) device(1)
	EXPECT_EQUAL(x, 1);
}

CASE(device_copy_keeps_the_alignment)
{
	_Alignas(64) char line[64] = {0};
	char odd[3] = {0};
	uintptr_t address = 1;

#pragma omp target map(odd, line) map(from : address)
	address = (uintptr_t)line + odd[0];
	EXPECT_EQUAL(address % 64, 0);
}

CASE(update_copies_just_its_section)
{
	int a[4] = {0};

#pragma omp target data map(to : a)
	{
		a[0] = a[1] = a[2] = 1;
#pragma omp target update to(a [1:1])
		EXPECT(device_value(&a[0]) == 0 && device_value(&a[1]) == 1);
#pragma omp target update from(a [2:2])
		EXPECT(a[0] == 1 && a[2] == 0);
	}
}

CASE(update_of_more_than_is_mapped_is_skipped)
{
	int a[4] = {0};

#pragma omp target data map(to : a [0:2])
	{
		a[0] = 1;
#pragma omp target update from(a)
		EXPECT_EQUAL(a[0], 1);
	}
}

/* A bit for each element of a 4 by 6 matrix that is not 0. */
static int marks(const int *matrix)
{
	int bits = 0;

	for (int i = 0; i < 24; i++)
		bits |= !!matrix[i] << i;
	return bits;
}

CASE(strided_update_to_the_device)
{
	int m[4][6] = {{0}};

#pragma omp target data map(m)
	{
		memset(m, 1, sizeof(m));
#pragma omp target update to(m [0:2:2] [0:2:3])
	}
	EXPECT_EQUAL(marks(m[0]), 011 | 011 << 12);
}

CASE(strided_update_with_a_lower_bound)
{
	int m[4][6];

	memset(m, 1, sizeof(m));
#pragma omp target data map(to : m)
	{
		memset(m, 0, sizeof(m));
#pragma omp target update from(m [1:2] [1:2:2])
	}
	EXPECT_EQUAL(marks(m[0]), 012 << 6 | 012 << 12);
}

/* Older compilers garble the section, and then nothing may be copied. */
CASE(update_of_a_block_inside_a_struct)
{
	struct {
		int before[3];
		int m[4][6];
	} s;

	memset(&s, 1, sizeof(s));
#pragma omp target data map(to : s)
	{
		memset(&s, 0, sizeof(s));
#pragma omp target update from(s.m [2:2] [3:2])
	}
	EXPECT_EQUAL(marks(s.m[0]), __clang_major__ < 22 ? 0 : 030 << 12 | 030 << 18);
}

CASE(update_of_a_block_of_a_matrix)
{
	int m[4][6];

	memset(m, 1, sizeof(m));
#pragma omp target data map(to : m)
	{
		memset(m, 0, sizeof(m));
#pragma omp target update from(m [2:2] [3:2])
	}
	EXPECT_EQUAL(marks(m[0]), 030 << 12 | 030 << 18);
}

CASE(many_live_mappings)
{
	enum {
		COUNT = 3000
	};
	int *p = new_numbers(COUNT);

	for (int i = 0; i < COUNT; i++) {
		const int at = i * 7 % COUNT;
#pragma omp target enter data map(to : p [at:1])
	}
	memset(p, 0, COUNT * sizeof(int));
	for (int i = 0; i < COUNT; i++) {
		const int at = i * 11 % COUNT;
#pragma omp target exit data map(from : p [at:1])
		EXPECT(p[at] == at && !present(&p[at]));
	}
	free(p);
}

CASE(aliases_in_one_construct_each_take_effect)
{
	int a[4] = {1, 2, 3, 4}, *whole = a, *part = a;

#pragma omp target map(alloc : whole [0:4]) map(part [1:2])
	whole[1] += part[2];
	EXPECT(a[1] == 5 && !present(a));
}

CASE(exit_of_more_than_is_mapped_copies_the_mapped_part)
{
	int a[4] = {1, 2, 3, 4};

#pragma omp target enter data map(to : a [1:2])
	memset(a, 0, sizeof(a));
#pragma omp target exit data map(from : a)
	EXPECT(a[0] == 0 && a[1] == 2 && a[2] == 3 && a[3] == 0 && !present(&a[1]));
}
