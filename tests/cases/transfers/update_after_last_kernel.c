/* A global is sent after the last kernel.
 * clang: 19
 * expect: unused-transfer limits
 * absent: unused-allocation
 */
int limits[1024];
#pragma omp declare target to(limits)

int main(void)
{
	int seen;

	limits[0] = 4;
#pragma omp target update to(limits)
#pragma omp target map(from : seen)
	seen = limits[0];
#ifndef FIX
#pragma omp target update to(limits) /* HERE */
#endif
	return seen != 4;
}
