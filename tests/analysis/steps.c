/* Maps `table` anew in each of argv[1] steps, times the rank plus one, inside `field`'s life. */
#include <stdlib.h>

#define N (1 << 17)

int main(int count, char **arguments)
{
	const int rank = atoi(getenv("PMI_RANK") ?: "0");
	const int steps = atoi(arguments[1]) * (rank + 1);
	const int length = count > 2 ? atoi(arguments[2]) : N;
	static double field[2 * N], table[N] = {1};
	long scale = 1;

#pragma omp target enter data map(to : field)
	for (int step = 0; step < steps; step++) {
#pragma omp target map(to : table [0:length], scale) map(tofrom : field)
		field[0] += scale * table[0];
	}
#pragma omp target exit data map(from : field)
	return field[0] != steps;
}
