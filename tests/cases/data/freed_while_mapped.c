/* The host frees a mapped block, malloc hands the address out again, and the kernel sees the old
 * data.
 * options: --check-data
 * expect: freed-while-mapped first
 */
#include <stdlib.h>
enum {
	N = 1000
};
int main(void)
{
	int *first = malloc(N * sizeof *first), seen;
	for (int i = 0; i < N; i++)
		first[i] = 1;
#pragma omp target enter data map(to : first [0:N]) /* HERE */
#ifdef FIX
#pragma omp target exit data map(delete : first [0:N])
#endif
	free(first);
	int *second = malloc(N * sizeof *second);
	for (int i = 0; i < N; i++)
		second[i] = 2;
#pragma omp target map(to : second [0:N]) map(from : seen)
	seen = second[10];
	return seen != 2;
}
