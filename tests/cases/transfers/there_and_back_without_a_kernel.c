/* An array is sent and fetched, and its kernel does not run.
 * expect: unused-transfer field
 * clang: 19
 */
#ifdef FIX
#define STEPS 1
#else
#define STEPS 0
#endif
int main(void)
{
	static int field[1 << 16];
#pragma omp target data map(tofrom : field) /* HERE */
	for (int step = 0; step < STEPS; step++) {
#pragma omp target
		field[0]++;
	}
	return field[0] != STEPS;
}
