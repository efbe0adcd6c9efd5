/* An unchanged array goes to the device in every iteration.
 * options: --check-data
 * expect: duplicate-transfer table
 * expect: repeated-allocation table
 */
#include <stdlib.h>
enum {
	N = 1 << 17
};
int main(void)
{
	double *table = malloc(N * sizeof *table), sum = 0;
	for (int i = 0; i < N; i++)
		table[i] = i;
#ifdef FIX
#pragma omp target data map(to : table [0:N])
#endif
	for (int step = 0; step < 50; step++) {
#pragma omp target map(to : table [0:N]) map(tofrom : sum) /* HERE */
		sum += table[step];
	}
	return sum != 1225;
}
