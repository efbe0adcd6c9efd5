/* A link variable that a program shares with a library, which is this file with -DLIBRARY. */
#include <dlfcn.h>

#include "expect.h"

#ifdef LIBRARY
extern int table[4];
#else
int table[4];
#endif
#pragma omp declare target link(table)

#ifdef LIBRARY
#pragma omp declare target
static void add_ten(void)
{
	table[1] += 10;
}
#pragma omp end declare target

void add_in_library(int device)
{
#pragma omp target device(device)
	add_ten();
}
#else
static void add_in_both(const char *path, int device)
{
	void *library = dlopen(path, RTLD_NOW);

	EXPECT(library);

	void (*add_in_library)(int) = (void (*)(int))dlsym(library, "add_in_library");

#pragma omp target data map(table) device(device)
	{
		add_in_library(device);
#pragma omp target map(table) device(device)
		table[1] += !omp_is_initial_device();
	}
	dlclose(library);
}

int main(int argc, char **argv)
{
	EXPECT_EQUAL(argc, 2);
#pragma omp target data map(table)
	add_in_both(argv[1], 0); /* The library comes when the variable is already mapped. */
	add_in_both(argv[1], 0);
	add_in_both(argv[1], 1);
	printf("%d\n", table[1]);
}
#endif
