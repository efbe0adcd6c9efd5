/* Unified shared memory. */
#pragma omp requires unified_shared_memory

#include "cases.h"

#pragma omp declare target
int level = 5;
#pragma omp end declare target

CASE(maps_use_the_hosts_memory)
{
	int x = 1;

#pragma omp target map(to : x)
	x = 2;
	EXPECT_EQUAL(x, 2);
}

CASE(pointers_need_no_map)
{
	int items[2] = {0};
	struct {
		int *items;
	} s = {items};

#pragma omp target
	s.items[0]++;
#pragma omp target map(s, s.items [0:2])
	s.items[1]++;
	EXPECT(items[0] == 1 && items[1] == 1 && s.items == items);
}

CASE(globals_are_shared_by_all_devices)
{
	level = 10;
	for (int device = 0; device < 2; device++) {
#pragma omp target device(device)
		level++;
	}
#pragma omp target update from(level)
	EXPECT_EQUAL(level, 12);
}

CASE(close_makes_a_copy_that_later_maps_find)
{
	int x = 1;

#pragma omp target data map(close, tofrom : x)
	{
#pragma omp target map(x)
		x = 2;
		EXPECT_EQUAL(x, 1);
	}
	EXPECT_EQUAL(x, 2);
}

CASE(close_on_a_pointee_alone_loses_no_write)
{
	int items[2] = {0};
	struct {
		int size, *items;
	} list = {2, items};

#pragma omp target map(close, tofrom : list.items [0:2])
	list.items[1]++;
	EXPECT_EQUAL(items[1], 1);
}

CASE(use_device_ptr_gives_the_host_address)
{
	int x, *p = &x;

#pragma omp target data map(p [0:1]) use_device_ptr(p)
	EXPECT(p == &x);
}

#if __clang_major__ >= 19
int seven(void)
{
	return omp_is_initial_device() ? -1 : 7;
}
#pragma omp declare target to(seven) indirect

CASE(indirect_function_is_translated)
{
	int (*function)(void) = seven, seen = 0;

#pragma omp target map(from : seen)
	seen = function();
	EXPECT_EQUAL(seen, 7);
}
#endif
