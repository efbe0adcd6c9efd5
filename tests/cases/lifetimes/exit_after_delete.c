/* The results are deleted before the exit that should fetch them. The region between the two
 * maps them for itself, and is not to blame.
 * expect: update-unmapped sums
 */
int main(void)
{
	int sums[8] = {0};
#pragma omp target enter data map(to : sums)
#pragma omp target
	sums[0] = 1;
#ifndef FIX
#pragma omp target exit data map(delete : sums) /* HERE */
#endif
#pragma omp target map(to : sums)
	sums[1] = 2;
#pragma omp target exit data map(from : sums) /* HERE */
	return sums[0] != 1;
}
