/* The whole array spans two halves that were mapped apart.
 * expect: mapping-overlap cells
 * clang: 19
 */
int main(void)
{
	int cells[16] = {0};
#ifdef FIX
#pragma omp target data map(tofrom : cells)
#endif
#pragma omp target data map(tofrom : cells[:8])	  /* HERE */
#pragma omp target data map(tofrom : cells [8:8]) /* HERE */
#pragma omp target map(tofrom : cells)		  /* HERE */
	cells[9] = 2;
	return cells[9] != 2;
}
