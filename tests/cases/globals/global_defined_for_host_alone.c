/* A global is declared for the device, but its library defines it for the host alone.
 * library: linked
 * clang: 22
 * expect: global-unreachable level
 */
#ifdef LIB
int level;
#else
#pragma omp declare target
#ifndef FIX
extern
#endif
	int level;
#pragma omp end declare target

int main(void)
{
	int seen;
	level = 42;
#pragma omp target update to(level) /* HERE */
	level = 0;
#pragma omp target map(from : seen) /* HERE */
	seen = level;
	return seen != 42;
}
#endif
