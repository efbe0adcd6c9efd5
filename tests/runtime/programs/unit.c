/* One of two units of a program. With UNIFIED it requires unified shared memory. */
#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

#include <stdio.h>

#ifdef UNIFIED
int unified_unit_shares(void)
#else
int unified_unit_shares(void);

static int plain_unit_shares(void)
#endif
{
	int shared = 0;

#pragma omp target map(to : shared)
	shared = 1;
	return shared;
}

#ifndef UNIFIED
int main(void)
{
	printf("%d %d\n", plain_unit_shares(), unified_unit_shares());
	return 0;
}
#endif
