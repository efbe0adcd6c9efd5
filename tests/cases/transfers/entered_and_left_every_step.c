/* Scratch space is made and freed in every step.
 * expect: repeated-allocation scratch
 * clang: 19
 */
int main(void)
{
	static int scratch[1 << 16];
#ifdef FIX
#pragma omp target data map(alloc : scratch)
#endif
	for (int step = 0; step < 10; step++) {
#pragma omp target enter data map(alloc : scratch) /* HERE */
#pragma omp target
		scratch[0] = step;
#pragma omp target exit data map(release : scratch) /* HERE */
	}
	return 0;
}
