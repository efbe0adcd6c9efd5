/*
 * Constructs for comparing runtimes on the fake driver. Whatever a kernel is given starts with a
 * value of its own, and scalars fill their 8 bytes, so that parameters can be told apart.
 */
#include <omp.h>

#include "mark.h"

long global[4] = {0x600};
#pragma omp declare target(global)

static long a[64] = {0xa0, 0xa1, 0xa2, 0xa3};
static long b[64] = {0xb0};
static long c[64] = {0xc0};

/* Clang cannot see what this does, so a kernel that calls it stays generic. */
static void (*volatile opaque)(void);

static void loops(long trips)
{
	void (*function)(void) = opaque;

#pragma omp target teams distribute parallel for
	for (long i = 0; i < trips; i++)
		a[0] = i;
#pragma omp target teams distribute
	for (long i = 0; i < trips; i++)
		function();
#pragma omp target teams distribute
	for (long i = 0; i < trips; i++)
#pragma omp parallel for
		for (long j = 0; j < 64; j++)
			a[j] = i;
}

static void clauses(long teams, long threads)
{
	void (*function)(void) = opaque;

#pragma omp target teams distribute parallel for thread_limit(threads)
	for (long i = 0; i < 1000; i++)
		a[0] = i;
#pragma omp target teams distribute parallel for num_teams(teams)
	for (long i = 0; i < 1000; i++)
		a[0] = i;
#pragma omp target teams distribute thread_limit(threads)
	for (long i = 0; i < 50; i++)
		function();
#pragma omp target parallel num_threads(threads)
	a[0] = 1;
}

static void geometry(void)
{
	static const long trips[] = {1,	     31,     100,    3200,   3201,   102399,   102400,
				     102401, 204800, 204801, 409599, 409600, 10000000, 3000000000};

	mark("geometry");
	for (size_t i = 0; i < sizeof(trips) / sizeof(trips[0]); i++)
		loops(trips[i]);
	for (long threads = 1; threads < 2000; threads *= 3)
		clauses(5 * threads, threads);
#pragma omp target teams distribute parallel for thread_limit(512)
	for (long i = 0; i < 100000; i++)
		a[0] = i;
#pragma omp target teams num_teams(3) thread_limit(200)
	a[0] = 1;
}

static void regions(void)
{
	long scalar = 0x5ca1a5;
	double real = 2.5;
	long sum = 0x50;

	mark("empty");
#pragma omp target
	{
	}
	mark("three new arrays");
#pragma omp target map(to : a, b) map(tofrom : c)
	c[0] = a[0] + b[0];
	mark("scalars");
#pragma omp target map(c)
	c[0] = scalar + real;
	mark("reduction");
#pragma omp target teams distribute parallel for reduction(+ : sum)
	for (long i = 0; i < 1000; i++)
		sum += i;
	mark("nowait");
#pragma omp target nowait map(c)
	c[0]++;
#pragma omp taskwait
}

static void data(void)
{
	struct {
		long *cells;
	} holder = {b};

	mark("enter data");
#pragma omp target enter data map(to : a, b, c)
	mark("three present arrays");
#pragma omp target
	c[0] = a[0] + b[0];
	mark("update");
#pragma omp target update to(a [2:10], global) from(b [0:3])
	mark("exit data");
#pragma omp target exit data map(from : a, b) map(delete : c)
	mark("attached pointer");
#pragma omp target map(holder, holder.cells [0:8])
	holder.cells[0]++;
}

static void routines(void)
{
	void *block;

	mark("routines");
	block = omp_target_alloc(sizeof(a), 0);
	omp_target_memcpy(block, a, sizeof(a), 0, 0, 0, omp_get_initial_device());
	omp_target_memcpy(block, block, 8, 0, 8, 0, 0);
	omp_target_memcpy(c, block, 24, 0, 0, omp_get_initial_device(), 0);
	omp_target_free(block, 0);
}

/* A later section of the same name replaces the earlier, so the tests see a warm runtime. */
int main(void)
{
	geometry();
	for (int round = 0; round < 2; round++) {
		regions();
		data();
		routines();
	}
	mark("end");
}
