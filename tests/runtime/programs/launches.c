/* Kernel parameters, globals, device selection and deferred constructs. */
#include <stdint.h>

#include "cases.h"

#pragma omp declare target
int level = 5;
int table[4] = {1, 2, 3, 4};
int *device_pointer;
#pragma omp end declare target

int linked[4] = {1, 2, 3, 4};
#pragma omp declare target link(linked)

CASE(scalars_of_every_width_arrive)
{
	const volatile int one = 1;
	char c = (char)-one;
	short s = (short)(-2 * one);
	int i = -3 * one;
	long l = (long)one << 40;
	float f = 0.5F * (float)one;
	double d = 0.25 * one;
	long double wide = 0.125L * one, sum = 0;

#pragma omp target map(from : sum)
	sum = (long double)(c + s + i + l) + f + d + wide;
	EXPECT(sum == (1L << 40) - 6 + 0.875L);
}

#define TEN(X, p) X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) X(p##5) X(p##6) X(p##7) X(p##8) X(p##9)
#define SEVENTY(X) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6) TEN(X, 7)
#define DEFINE(n) int v##n[1] = {n};
#define COUNT_IF_RIGHT(n) right += v##n[0] == (n);

CASE(seventy_parameters_arrive_in_order)
{
	int right = 0;

	SEVENTY(DEFINE)
#pragma omp target map(right)
		{SEVENTY(COUNT_IF_RIGHT)} EXPECT_EQUAL(right, 70);
}

CASE(firstprivate_arrays_are_copies)
{
	int small[3] = {1, 2, 3}, large[5000] = {[4999] = 4}, sum = 0;

#pragma omp target data map(to : small)
	{
		small[2] = 30;
#pragma omp target firstprivate(small, large) map(from : sum)
		sum = small[2]++ + large[4999]++;
		EXPECT_EQUAL(device_value(&small[2]), 3);
	}
	EXPECT(sum == 34 && small[2] == 30 && large[4999] == 4);
}

CASE(teams_and_reductions)
{
	long sum = 0;
	int teams = 0;

#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(2) thread_limit(1)
	for (int i = 1; i <= 1000; i++)
		sum += i;
#pragma omp target teams num_teams(2) reduction(+ : teams)
	teams++;
	EXPECT(sum == 500500 && teams >= 1 && teams <= 2);
}

CASE(use_device_ptr_gives_the_device_base)
{
	int a[8] = {0}, *p = a;

#pragma omp target data map(a [0:8])
#pragma omp target data use_device_ptr(p)
	{
		EXPECT(p != a);
#pragma omp target is_device_ptr(p)
		p[5] = 1;
	}
	EXPECT(p == a && a[5] == 1 && !present(a));
}

CASE(use_device_ptr_beside_its_map)
{
	int a[8] = {0}, *p = a;

#pragma omp target data map(p [4:2]) use_device_ptr(p)
	{
#pragma omp target is_device_ptr(p)
		p[5] = 1;
		EXPECT_EQUAL(a[5], 0);
	}
	EXPECT(a[5] == 1 && !present(&a[4]));
}

CASE(use_device_ptr_of_an_unmapped_pointer_is_what_its_compiler_expects)
{
	int x, *p = &x;

#pragma omp target data use_device_ptr(p)
	EXPECT(p == (__clang_major__ > 19 ? &x : NULL));
}

CASE(use_device_addr_gives_the_device_copy)
{
	int x = 1;
	const int *host = &x;

#pragma omp target data map(x) use_device_addr(x)
	{
		int *p = &x;

		EXPECT(p != host);
#pragma omp target is_device_ptr(p)
		*p = 2;
	}
	EXPECT(x == 2 && !present(&x));
}

CASE(global_starts_with_the_images_value)
{
	level = 6;
	EXPECT_EQUAL(device_value(&level), 5);
#pragma omp target update to(level)
	EXPECT_EQUAL(device_value(&level), 6);
}

CASE(global_is_present_before_any_construct)
{
	EXPECT(present(&table[3]));
}

CASE(global_is_never_unmapped)
{
#pragma omp target map(table)
	table[1] = 20;
#pragma omp target exit data map(from : table)
#pragma omp target exit data map(delete : table)
	EXPECT(table[1] == 2 && device_value(&table[1]) == 20);
#pragma omp target exit data map(always, from : table [1:1])
	EXPECT_EQUAL(table[1], 20);
}

CASE(each_device_has_its_own_globals)
{
	EXPECT_EQUAL(omp_get_num_devices(), 4);
	for (int device = 0; device < 4; device++) {
#pragma omp target device(device)
		level += device;
	}
	for (int device = 0; device < 4; device++) {
#pragma omp target update from(level) device(device)
		EXPECT_EQUAL(level, 5 + device);
	}
}

#pragma omp declare target
static void bump_through_globals(void)
{
	device_pointer[1]++;
}

static void bump_linked(void)
{
	linked[2] *= 10;
}
#pragma omp end declare target

CASE(declared_pointer_is_attached)
{
	int a[2] = {0};

	device_pointer = a;
#pragma omp target data map(device_pointer [0:2])
	{
#pragma omp target
		bump_through_globals();
		EXPECT_EQUAL(a[1], 0);
	}
	EXPECT(a[1] == 1 && device_pointer == a && present(&device_pointer));
}

CASE(link_variable_is_mapped_on_demand_on_each_device)
{
	EXPECT(!present(linked));
	for (int device = 0; device < 3; device++) {
#pragma omp target map(linked) device(device)
		bump_linked();
	}
	EXPECT(linked[2] == 3000 && !present(linked));
}

#if __clang_major__ >= 19
int where(void)
{
	return omp_is_initial_device() ? -1 : level;
}
#pragma omp declare target to(where) indirect

CASE(indirect_function_is_translated)
{
	int (*function)(void) = where, seen = 0;

	level = 6;
#pragma omp target map(from : seen)
	seen = function();
	EXPECT_EQUAL(seen, 5);
}
#endif

CASE(host_runs_what_is_sent_to_it)
{
	const int host = omp_get_initial_device();
	int x = 0;

	EXPECT_EQUAL(host, omp_get_num_devices());
#pragma omp target enter data map(to : x) device(host)
#pragma omp target map(to : x) device(host)
	x += omp_is_initial_device();
#pragma omp target map(to : x) if (x == 0)
	x += omp_is_initial_device();
	EXPECT(x == 2 && !present(&x));
}

CASE(default_device_can_change)
{
	int x = 0;

	omp_set_default_device(2);
#pragma omp target data map(x)
	EXPECT(omp_target_is_present(&x, 2) && !omp_target_is_present(&x, 0));
}

CASE(deferred_constructs_follow_their_dependences)
{
	static int x = 1;

#pragma omp parallel num_threads(2)
#pragma omp single
	{
#pragma omp target enter data map(to : x) nowait depend(out : x)
#pragma omp target map(x) nowait depend(inout : x)
		x += 2;
#pragma omp target update from(x) nowait depend(inout : x)
#pragma omp task depend(inout : x)
		x *= 10;
#pragma omp target update to(x) nowait depend(inout : x)
#pragma omp target teams map(x) num_teams(1) nowait depend(inout : x)
		x += 4;
#pragma omp target exit data map(from : x) nowait depend(inout : x)
#pragma omp taskwait
	}
	EXPECT(x == 34 && !present(&x));
}
