/*
 * loop REGIONS [leak]: keeps `grid` mapped while it runs that many regions, each with a mapping
 * of its own. With `leak`, it enters `grid` once too often.
 */
#include <stdlib.h>

int main(int argc, char **argv)
{
	static double grid[1000];
	const long regions = strtol(argv[1], NULL, 10);
	int row[16] = {0};

#pragma omp target enter data map(to : grid)
	if (argc > 2) {
#pragma omp target enter data map(to : grid)
	}
	for (long i = 0; i < regions; i++) {
#pragma omp target map(tofrom : row)
		grid[0] = ++row[0];
	}
#pragma omp target update from(grid [0:1])
#pragma omp target exit data map(release : grid)
	return grid[0] != (double)regions;
}
