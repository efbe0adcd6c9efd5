/* Structs, attached pointers and mappers. */
#include <stdint.h>

#include "cases.h"

struct record {
	int before;
	int *items;
	int after;
	double wide;
};

static int *global_pointer;

CASE(members_are_mapped_without_the_rest)
{
	struct record r = {1, NULL, 2, 3};

#pragma omp target map(to : r.after) map(from : r.wide)
	r.wide = ++r.after;
	EXPECT(r.after == 2 && r.wide == 3 && !present(&r.after));
#pragma omp target data map(r.after, r.wide)
	EXPECT(present(&r.wide) && !present(&r.before));
}

CASE(members_keep_their_alignment)
{
	struct {
		int a, b;
		double wide;
	} s = {0, 0, 0};
	uintptr_t address = 1;

#pragma omp target map(s.b, s.wide) map(from : address)
	address = (uintptr_t)&s.wide;
	EXPECT_EQUAL(address % 8, 0);
}

CASE(members_of_a_mapped_struct_copy_nothing)
{
	struct record r = {1, NULL, 2, 3};

#pragma omp target data map(r)
	{
		r.after = 50;
#pragma omp target map(r.before, r.after)
		r.before += r.after;
		EXPECT_EQUAL(r.before, 1);
	}
	EXPECT(r.before == 3 && !present(&r));
}

CASE(host_pointer_survives_the_copy_back)
{
	int *items = new_numbers(8);
	struct record r = {1, items, 2, 3};

#pragma omp target map(r, r.items [2:4])
	r.after = r.items[3] *= 2;
	EXPECT(r.items == items && r.after == 6 && items[3] == 6);
	EXPECT(!present(&r) && !present(&items[2]));
	free(items);
}

CASE(updates_leave_attached_pointers_alone)
{
	int items[2] = {0};
	struct record r = {1, items, 2, 3};

#pragma omp target data map(to : r) map(r.items [0:2])
	{
		r.after = 9;
#pragma omp target update to(r)
#pragma omp target
		r.before = r.items[1] = r.after;
#pragma omp target update from(r)
		EXPECT(r.items == items && r.before == 9 && items[1] == 0);
	}
	EXPECT_EQUAL(items[1], 9);
}

CASE(always_leaves_attached_pointers_alone)
{
	int items[2] = {0};
	struct record r = {1, items, 2, 3};

#pragma omp target data map(to : r) map(r.items [0:2])
	{
#pragma omp target map(always, tofrom : r)
		r.items[1] = 9;
		EXPECT(r.items == items && items[1] == 0);
	}
	EXPECT_EQUAL(items[1], 9);
}

CASE(pointer_is_attached_again_to_a_new_pointee)
{
	int first[1] = {1}, second[1] = {2};
	struct record r = {0, first, 0, 0};

#pragma omp target enter data map(to : r)
	for (int round = 0; round < 2; round++) {
		r.items = round ? second : first;
#pragma omp target enter data map(to : r.items [0:1])
#pragma omp target
		r.after += r.items[0] *= 10;
#pragma omp target exit data map(from : r.items [0:1])
	}
#pragma omp target exit data map(from : r)
	EXPECT(first[0] == 10 && second[0] == 20 && r.after == 30 && r.items == second);
	EXPECT(!present(&r));
}

CASE(attachments_end_with_their_mapping)
{
	int items[1] = {0};
	struct record r = {0, items, 0, 0};

#pragma omp target map(r, r.items [0:1])
	r.items[0] = 1;
	r.items = NULL;
#pragma omp target map(r)
	r.after = r.items == NULL;
	EXPECT(r.after == 1 && r.items == NULL);
}

CASE(global_pointer_leaves_nothing_mapped)
{
	global_pointer = new_numbers(4);
#pragma omp target map(global_pointer [1:2])
	global_pointer[2] = -1;
	EXPECT_EQUAL(global_pointer[2], -1);
	EXPECT(!present(&global_pointer[1]) && !present(&global_pointer));
}

CASE(global_pointer_follows_each_new_pointee)
{
	int a[2][2] = {{0}};

	for (int i = 0; i < 2; i++) {
		global_pointer = a[i];
#pragma omp target enter data map(to : global_pointer [0:2])
	}
	for (int i = 0; i < 2; i++) {
		global_pointer = a[i];
#pragma omp target map(global_pointer [0:2])
		global_pointer[1] = i + 1;
#pragma omp target exit data map(from : global_pointer [0:2])
	}
	EXPECT(a[0][1] == 1 && a[1][1] == 2 && !present(&global_pointer));
}

CASE(rows_of_a_pointer_array_are_attached)
{
	int *rows[3], **matrix = rows;

#pragma omp target enter data map(alloc : matrix [0:3])
	for (int i = 0; i < 3; i++) {
		matrix[i] = new_numbers(4);
#pragma omp target enter data map(to : matrix[i] [0:4])
	}
#pragma omp target
	for (int i = 0; i < 3; i++)
		matrix[i][3] += 10 * i;
	for (int i = 0; i < 3; i++) {
		EXPECT_EQUAL(matrix[i][3], 3);
#pragma omp target exit data map(from : matrix[i] [0:4])
		EXPECT_EQUAL(matrix[i][3], 3 + 10 * i);
		free(matrix[i]);
	}
#pragma omp target exit data map(release : matrix [0:3])
	EXPECT(!present(rows));
}

typedef struct {
	int count;
	int *items;
} list;
#pragma omp declare mapper(list l) map(l, l.items [0:l.count])
#pragma omp declare mapper(only_items : list l) map(l.items [0:2])

typedef struct {
	int tag;
	list left, right;
} pair;
#pragma omp declare mapper(pair p) map(p.tag, p.left, p.right)

CASE(mapper_copies_deeply)
{
	int items[4] = {1, 2, 3, 4};
	list l = {4, items};

#pragma omp target map(l)
	l.items[3] += l.count;
	EXPECT(items[3] == 8 && l.items == items && !present(&l) && !present(items));
}

CASE(mapper_follows_the_map_type)
{
	int items[2] = {1, 2}, seen = 0;
	list l = {2, items};

#pragma omp target map(mapper(only_items), to : l) map(from : seen)
	seen = l.items[1]++;
	EXPECT(seen == 2 && items[1] == 2 && !present(&l.items) && !present(items));
}

CASE(mapper_counts_each_entry)
{
	int items[2] = {1, 2};
	list l = {2, items};

#pragma omp target enter data map(to : l)
#pragma omp target enter data map(to : l)
	items[0] = 50;
#pragma omp target map(l)
	l.items[0]++;
#pragma omp target exit data map(from : l)
	EXPECT(items[0] == 50 && present(&l) && present(items));
#pragma omp target exit data map(from : l)
	EXPECT(items[0] == 2 && l.items == items && !present(&l) && !present(items));
}

CASE(mapper_in_updates_and_delete)
{
	int items[2] = {1, 2};
	list l = {2, items};

#pragma omp target enter data map(to : l)
#pragma omp target enter data map(to : l)
	items[1] = 20;
#pragma omp target update to(l)
#pragma omp target
	l.items[1]++;
	EXPECT_EQUAL(items[1], 20);
#pragma omp target update from(l)
	EXPECT(items[1] == 21 && l.items == items);
#pragma omp target exit data map(delete : l)
	EXPECT(!present(&l) && !present(items));
}

CASE(mapper_with_an_empty_list)
{
	list l = {0, NULL};

#pragma omp target map(l)
	l.count -= l.items == NULL;
	EXPECT(l.count == -1 && l.items == NULL);
}

CASE(mappers_nest)
{
	int a[2] = {1, 2}, b[3] = {3, 4, 5};
	pair p = {0, {2, a}, {3, b}};

#pragma omp target map(p)
	p.tag = p.left.items[1] += p.right.items[2];
	EXPECT(p.tag == 7 && a[1] == 7 && p.left.items == a && p.right.items == b);
	EXPECT(!present(&p) && !present(a) && !present(b));
}

CASE(mapper_over_an_array)
{
	enum {
		COUNT = 200
	};
	int *items = new_numbers(2 * COUNT);
	list lists[COUNT];

	for (int i = 0; i < COUNT; i++)
		lists[i] = (list){2, items + 2 * i};
#pragma omp target map(lists [1:COUNT - 1])
	for (int i = 1; i < COUNT; i++)
		lists[i].items[0] += lists[i].items[1];
	for (int i = 1; i < COUNT; i++) {
		EXPECT(lists[i].items == items + 2 * i && items[2 * i] == 4 * i + 1);
		EXPECT(!present(&lists[i]) && !present(lists[i].items));
	}
	free(items);
}

CASE(mapper_over_an_array_in_enter_and_exit_data)
{
	int a[1] = {1}, b[1] = {2};
	list both[2] = {{1, a}, {1, b}}, *lists = both;

#pragma omp target enter data map(to : lists [0:2])
#pragma omp target map(lists [0:2])
	lists[1].items[0] += lists[0].items[0];
	EXPECT_EQUAL(b[0], 2);
#pragma omp target exit data map(from : lists [0:2])
	EXPECT(b[0] == 3 && lists[1].items == b && !present(lists) && !present(b));
#pragma omp target enter data map(to : lists [0:2])
#pragma omp target exit data map(delete : lists [0:2])
	EXPECT(!present(lists) && !present(a) && !present(b));
}

CASE(modifiers_reach_what_a_mapper_maps)
{
	int items[1] = {1};
	list l = {1, items};

#pragma omp target data map(ompx_hold, to : l)
	{
#pragma omp target exit data map(delete : l)
		items[0] = 2;
#pragma omp target map(always, tofrom : l)
		l.items[0] *= 10;
		EXPECT(items[0] == 20 && l.items == items && present(items));
	}
	EXPECT(!present(&l) && !present(items));
}

/* A component's parent index has 16 bits. */
CASE(mapper_over_a_very_long_array)
{
	const int count = 40000;
	int *items = new_numbers(count);
	list *lists = malloc(count * sizeof(list));

	for (int i = 0; i < count; i++)
		lists[i] = (list){1, items + i};
#pragma omp target map(lists [0:count])
	for (int i = 0; i < count; i++)
		lists[i].items[0] += lists[i].count;
	for (int i = 0; i < count; i++)
		EXPECT(items[i] == i + 1 && !present(&items[i]) && !present(&lists[i]));
	free(lists);
	free(items);
}

CASE(pointer_chain_is_attached_at_each_level)
{
	int items[2] = {1, 2};
	struct record inner = {0, items, 0, 0};
	struct {
		struct record *inner;
	} outer = {&inner};

#pragma omp target enter data map(to : outer, outer.inner [0:1])
#pragma omp target enter data map(to : outer.inner->items [0:2])
#pragma omp target
	outer.inner->items[1] *= 10;
	EXPECT_EQUAL(items[1], 2);
#pragma omp target exit data map(from : outer.inner->items [0:2])
#pragma omp target exit data map(from : outer, outer.inner [0:1])
	EXPECT(items[1] == 20 && inner.items == items && outer.inner == &inner);
	EXPECT(!present(items) && !present(&inner) && !present(&outer));
}
