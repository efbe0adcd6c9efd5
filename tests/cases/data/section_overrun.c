/* The kernel writes past the section that was mapped.
 * options: --check-data
 * expect: section-overrun output
 */
#include <stdlib.h>
#ifdef FIX
#define MAPPED 1000
#else
#define MAPPED 990
#endif
int main(void)
{
	int *output = calloc(1000, sizeof *output);
#pragma omp target map(from : output [0:MAPPED]) /* HERE */
	for (int i = 0; i < 1000; i++)
		output[i] = i;
	return output[999] != 999;
}
