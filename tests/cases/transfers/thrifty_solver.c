/* Nothing here is waste: equal arrays, one address for several, halos, checkpoints, two phases.
 * options: --check-data
 * absent: duplicate-transfer round-trip repeated-allocation unused-transfer unused-allocation
 */
#include <stdlib.h>
enum {
	N = 1 << 12,
	HALO = 16
};

/* Each use declares a variable of its own, to which malloc gives the same address. */
#define FILL_ONCE(value) \
	do { \
		int *block = malloc(N * sizeof(int)); \
		_Pragma("omp target map(from : block[0 : N])") for (int i = 0; i < N; i++) \
			block[i] = value; \
		total += block[1]; \
		free(block); \
	} while (0)

int main(void)
{
	static int left[N], right[N], phases[N];
	int total = 0;

	FILL_ONCE(1);
	FILL_ONCE(2);
	FILL_ONCE(3);
#pragma omp target data map(to : left, right)
	for (int step = 1; step <= 6; step++) {
#pragma omp target
		for (int i = 0; i < N; i++)
			left[i] += right[i] + 1;
#pragma omp target update from(left [N - HALO:HALO])
		if (step % 3 == 0) {
#pragma omp target update from(left)
			continue;
		}
		right[0] = left[N - 1];
#pragma omp target update to(right [0:HALO])
	}
	for (int phase = 1; phase <= 2; phase++) {
#pragma omp target map(tofrom : phases)
		phases[0] += phase;
		phases[1] += phases[0];
	}
	return total != 6 || left[N - 1] != 6 || phases[1] != 4;
}
