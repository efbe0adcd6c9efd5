/* Each step fetches an array that only the first kernel wrote.
 * options: --check-data
 * clang: 19
 * expect: duplicate-transfer mesh
 * absent: round-trip repeated-allocation unused-transfer
 */
enum {
	N = 1 << 12
};
int main(void)
{
	static int mesh[N];

#pragma omp target enter data map(alloc : mesh)
#pragma omp target
	for (int i = 0; i < N; i++)
		mesh[i] = i;
	for (int step = 0; step < 5; step++) {
#ifdef FIX
#pragma omp target update from(mesh) if (step == 0)
#else
#pragma omp target update from(mesh) /* HERE */
#endif
	}
#pragma omp target exit data map(delete : mesh)
	return mesh[9] != 9;
}
