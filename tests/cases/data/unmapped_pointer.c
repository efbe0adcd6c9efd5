/* A kernel gets a pointer to memory that is not mapped. It works on the host device and faults on
 * a GPU.
 * options: --check-data
 * expect: unmapped-pointer values
 */
#include <stdlib.h>
int main(void)
{
	int *values = calloc(8, sizeof *values);
#ifdef FIX
#pragma omp target data map(tofrom : values [0:8])
#endif
#pragma omp target /* HERE */
	values[0] = 1;
	return values[0] != 1;
}
