/* One unit with kernels from two files requires unified shared memory throughout. That is no
 * mismatch.
 */
#pragma omp requires unified_shared_memory
#include "kernel_in_header.h"

int main()
{
	int value = 20;
#pragma omp target map(tofrom : value)
	value++;
	return doubled(value) != 42;
}
