/* The array is mapped to one device, and the kernel runs on another.
 * clang: 19
 * expect: unused-allocation data
 * expect: unused-transfer data
 */
#ifdef FIX
enum {
	CHOSEN = 1
};
#else
enum {
	CHOSEN = 0
};
#endif

int main(void)
{
	static int data[4096] = {5};
	int seen;

#pragma omp target data map(to : data) device(CHOSEN) /* HERE */
#pragma omp target map(to : data) map(from : seen) device(1)
	seen = data[0];
	return seen != 5;
}
