/*
 * Correct programs that LLVM's runtime gets wrong. A case's comment names the versions, and words
 * of the finding and of its fix. With -DFIX each takes that way around, and is then right there
 * too.
 */
#include "../../runtime/programs/cases.h"

struct holder {
	long size;
	int *items;
};

struct list {
	int *items;
};
#pragma omp declare mapper(list l) map(l.items [0:2])

CASE(mapper_keeps_the_struct) /* 19 22: kept l on the device; the mapper's clauses out */
{
	int items[2] = {0};
	list l = {items};

#ifdef FIX
#pragma omp target map(l.items [0:2])
#else
#pragma omp target map(l) /* HERE */
#endif
	l.items[0]++;
	EXPECT(items[0] == 1 && !present(&l));
}

CASE(present_on_a_mapper) /* 19 22: has the present modifier; test omp_target_is_present */
{
	int items[2] = {0};
	list l = {items};

#ifdef FIX
	if (!present(&l))
		return;
#endif
#pragma omp target data map(present, to : l) /* HERE */
	EXPECT(present(items));
}

CASE(always_on_a_mapper) /* 19 22: did not copy l to the device; the mapper's clauses out */
{
	int items[2] = {0};
	list l = {items};
	int *p = items;

#pragma omp target enter data map(to : p [0:2])
	items[0] = 2;
#ifdef FIX
#pragma omp target enter data map(always, to : l.items [0:2])
#else
#pragma omp target enter data map(always, to : l) /* HERE */
#endif
	EXPECT_EQUAL(device_value(items), 2);
#pragma omp target exit data map(delete : l.items [0:2])
}

static int *global_pointer;

CASE(global_pointer_stays) /* 19: allocated the pointer of global_pointer; a local copy */
{
	int items[2] = {0};

	global_pointer = items;
#ifdef FIX
	int *local = global_pointer;
#pragma omp target map(local [0:2])
	local[0]++;
#else
#pragma omp target map(global_pointer [0:2]) /* HERE */
	global_pointer[0]++;
#endif
	EXPECT(items[0] == 1 && !present(&global_pointer));
}

CASE(row_pointer_stays) /* 19: kept rows[1] on the device; map(delete: rows[1]) */
{
	int items[2] = {0}, *pointers[2] = {NULL, items}, **rows = pointers;

#ifdef FIX
#pragma omp target enter data map(alloc : rows[1])
#endif
#pragma omp target data map(rows[1] [0:2]) /* HERE */
	EXPECT(present(items));
#ifdef FIX
#pragma omp target exit data map(delete : rows[1])
#endif
	EXPECT(!present(&rows[1]));
}

CASE(two_items_name_the_same_data) /* 19 22: did not copy part[1:2] to the device; only once */
{
	int a[4] = {1, 2, 3, 4}, *whole = a;

#ifdef FIX
#pragma omp target map(whole [0:4])
#else
	int *part = a;
#pragma omp target map(alloc : whole [0:4]) map(part [1:2]) /* HERE */
#endif
	whole[1] += whole[2];
	EXPECT_EQUAL(a[1], 5);
}

CASE(exit_names_more_than_is_mapped) /* 19 22: names more of a than is mapped; the same section */
{
	int a[4] = {1, 2, 3, 4};

#pragma omp target enter data map(to : a [1:2])
	a[1] = 0;
#ifdef FIX
#pragma omp target exit data map(from : a [1:2])
#else
#pragma omp target exit data map(from : a) /* HERE */
#endif
	EXPECT(a[1] == 2 && !present(&a[1]));
}

CASE(strided_update) /* 19 22: copied other elements of m[1:2][1:2:2]; one contiguous part */
{
	int m[4][6] = {{0}};

#pragma omp target data map(to : m)
	{
		m[1][1] = m[2][3] = 7;
#ifdef FIX
#pragma omp target update to(m [1:2])
#else
#pragma omp target update to(m [1:2] [1:2:2]) /* HERE */
#endif
		EXPECT(device_value(&m[1][1]) == 7 && device_value(&m[2][3]) == 7);
	}
}

CASE(update_with_a_stride_alone) /* 19: copied other elements of a[1:3:3]; one contiguous part */
{
	int a[12] = {0};

#pragma omp target data map(to : a)
	{
		a[1] = a[7] = 7;
#ifdef FIX
#pragma omp target update to(a [1:7])
#else
#pragma omp target update to(a [1:3:3]) /* HERE */
#endif
		EXPECT(device_value(&a[1]) == 7 && device_value(&a[7]) == 7);
	}
}

CASE(update_of_a_block) /* 19 22: copied other elements of m[2:2][3:2]; one contiguous part */
{
	int m[4][6] = {{0}};

#pragma omp target data map(to : m)
	{
		m[3][4] = 7;
#ifdef FIX
		for (int row = 2; row < 4; row++) {
#pragma omp target update to(m[row] [3:2])
		}
#else
#pragma omp target update to(m [2:2] [3:2]) /* HERE */
#endif
		EXPECT_EQUAL(device_value(&m[3][4]), 7);
	}
}

#pragma omp declare target
#ifndef FIX
static
#endif
	int limit = 1;
#pragma omp end declare target

CASE(static_global_is_mapped) /* 19 22: did not take limit for the declare target; without static */
{
	int seen = 0;

	limit = 5;
#pragma omp target data map(always, to : limit) /* HERE */
#pragma omp target map(from : seen)
	seen = limit++;
	EXPECT_EQUAL(seen, 5);
}

extern const int binomials[4] = {1, 3, 3, 1};

CASE(constant_table) /* 19 22: copied binomials back into read-only memory; map(to: binomials) */
{
	int seen = 0, index = (int)strlen("1");

#ifdef FIX
#pragma omp target map(from : seen) map(to : binomials)
#else
#pragma omp target map(from : seen) /* HERE */
#endif
	seen = binomials[index];
	EXPECT_EQUAL(seen, 3);
}

CASE(default_device_changes) /* 19 22: left result on the device where its region began; device
				clause */
{
	int result = 0;

#ifdef FIX
#pragma omp target data map(result) device(0)
#else
#pragma omp target data map(result) /* HERE */
#endif
	{
#pragma omp target map(result)
		result = 1;
		omp_set_default_device(1);
	}
	omp_set_default_device(0);
	EXPECT_EQUAL(result, 1);
}

struct counter {
	int count;

	void add_by_lambda()
	{
#ifdef FIX
		int *local = &count;
#pragma omp target
		++*local;
#else
		auto add = [this] { count++; };
#pragma omp target /* HERE */
		add();
#endif
	}
};

CASE(lambda_captures_this) /* 19 22: did not attach the pointer; local pointer */
{
	counter c = {0};

#pragma omp target data map(c)
	c.add_by_lambda();
	EXPECT_EQUAL(c.count, 1);
}

CASE(always_over_a_pointer) /* 19: overwrote an attached pointer in h; target update to(h) */
{
	int items[2] = {0};
	holder h = {1, items};

#pragma omp target data map(to : h) map(h.items [0:2])
	{
		h.size = 2;
#ifdef FIX
#pragma omp target update to(h)
#pragma omp target map(alloc : h)
#else
#pragma omp target map(always, to : h) /* HERE */
#endif
		h.items[1] = (int)h.size;
		EXPECT_EQUAL(items[1], 0);
	}
	EXPECT_EQUAL(items[1], 2);
}

CASE(always_skips_a_struct) /* 22: did not copy h to the device; target update to(h) */
{
	always_over_a_pointer();
}

CASE(copy_back_over_a_pointer) /* 19 22: changed the host's value of an attached pointer in h; with
				  to or alloc */
{
	int first[2] = {1}, second[2] = {2};
	holder h = {0, first};

#pragma omp target enter data map(to : h, h.items [0:2])
#pragma omp target exit data map(release : first)
	h.items = second;
#ifdef FIX
#pragma omp target exit data map(release : h)
#else
#pragma omp target exit data map(from : h) /* HERE */
#endif
	EXPECT(h.items == second);
}

#pragma omp declare target
int table[2];
#pragma omp end declare target

CASE(global_is_disassociated) /* 22: disassociate table; only what you have associated */
{
	table[0] = 3;
#pragma omp target update to(table)
	EXPECT_EQUAL(device_value(table), 3);
#ifndef FIX
	EXPECT(omp_target_disassociate_ptr(table, 0)); /* HERE */
#endif
}
