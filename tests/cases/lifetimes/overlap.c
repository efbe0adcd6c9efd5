/* A section reaches past one that is already mapped. Both constructs must be named.
 * expect: mapping-overlap cells
 */
#include <stdlib.h>
#ifdef FIX
#define OUTER 1000
#else
#define OUTER 600
#endif
int main(void)
{
	int *cells = calloc(1000, sizeof *cells);
#pragma omp target data map(tofrom : cells [0:OUTER]) /* HERE */
#pragma omp target map(tofrom : cells [400:600])      /* HERE */
	cells[700] = 2;
	return cells[700] != 2;
}
