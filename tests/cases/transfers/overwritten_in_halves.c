/* Two updates overwrite a copy between them. With only one, the other half is still needed.
 * clang: 19
 * expect: unused-transfer grid
 */
enum {
	N = 1 << 12
};
int main(void)
{
	static int grid[2 * N];
	int seen;

#pragma omp target enter data map(to : grid) /* HERE */
	grid[N] = 2;
#pragma omp target update to(grid [N:N])
#ifndef FIX
#pragma omp target update to(grid [0:N])
#endif
#pragma omp target map(from : seen)
	seen = grid[0] + grid[N];
#pragma omp target exit data map(delete : grid)
	return seen != 2;
}
