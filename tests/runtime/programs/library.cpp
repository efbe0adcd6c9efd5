/* A library with a device global that tells of its life on stdout. library.h loads it. */
#include <stdlib.h>
#include <string.h>

#include "expect.h"

#pragma omp declare target
static void tell(const char *line)
{
	if (!omp_is_initial_device())
		EXPECT(write(STDOUT_FILENO, line, strlen(line)) > 0);
}

struct Counter {
	int value;

	Counter() : value(5)
	{
		tell("constructed\n");
	}

	~Counter()
	{
		tell("destroyed\n");
	}
};
Counter counter;
#pragma omp end declare target

extern "C" int next_value(int device)
{
	int value = -1;

#pragma omp target map(from : value) device(device)
	value = __atomic_add_fetch(&counter.value, 1, __ATOMIC_RELAXED);
	return value;
}

extern "C" void add_version(int *mapped)
{
#pragma omp target map(present, alloc : mapped [0:1])
	*mapped += __clang_major__;
}

extern "C" void enter(int *host)
{
#pragma omp target enter data map(to : host [0:1])
}

__attribute__((constructor, destructor)) static void offload_under_the_loaders_lock()
{
	int x = 1;

	if (!getenv("LIBRARY_OFFLOADS_ITSELF"))
		return;
#pragma omp target map(x)
	x += !omp_is_initial_device();
	EXPECT_EQUAL(x, 2);
}
