/* A static global has no offload entry, so the copy lands in a temporary that no kernel reads.
 * expect: global-unreachable count
 */
#pragma omp declare target
#ifndef FIX
static
#endif
	int count = 1;
#pragma omp end declare target

int main(void)
{
	int seen;
	count = 10;
#pragma omp target map(always, to : count) map(from : seen) /* HERE */
	seen = count++;
	return seen != 10;
}
