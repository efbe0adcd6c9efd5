/* The kernel only reads an array that the default map type brings back.
 * options: --check-data
 * clang: 19
 * expect: round-trip weights
 * absent: duplicate-transfer repeated-allocation unused-transfer unused-allocation
 */
enum {
	N = 1 << 14
};
int main(void)
{
	static int weights[N];
	int last;

	weights[N - 1] = 7;
#ifdef FIX
#pragma omp target map(to : weights) map(from : last)
#else
#pragma omp target map(from : last) /* HERE */
#endif
	last = weights[N - 1];
	return last != 7;
}
