/* A copy is overwritten before any kernel runs, and a buffer lives and dies between kernels.
 * expect: unused-transfer input
 * expect: unused-allocation scratch
 */
enum {
	N = 1 << 16
};
int main(void)
{
	static int input[N];
	int seen;
#ifdef FIX
#pragma omp target enter data map(alloc : input)
#else
	static int scratch[N];
#pragma omp target enter data map(to : input)
#pragma omp target enter data map(alloc : scratch)
#pragma omp target exit data map(release : scratch)
#endif
	input[0] = 3;
#pragma omp target update to(input)
#pragma omp target map(from : seen)
	seen = input[0];
#pragma omp target exit data map(release : input)
	return seen != 3;
}
