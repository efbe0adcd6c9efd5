/* A short run for the diagnostics to describe. The argument names the part to run. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "expect.h"

void __tgt_set_info_flag(unsigned bits);

#pragma omp declare target
int level = 3;
#pragma omp end declare target

static int grid[8];

static void directives(void)
{
	int result[4], step = 1, *nothing = NULL;

#pragma omp target enter data map(to : grid)
	printf("grid host=%p device=%p\n", (void *)grid, omp_get_mapped_ptr(grid, 0));
#pragma omp target teams num_teams(1) map(grid [2:4]) map(from : result)
	result[0] = grid[2] = step + level;
#pragma omp target update from(grid [1:2])
#pragma omp target update to(result)
#pragma omp target data map(ompx_hold, always, to : grid) map(to : level, nothing [0:0])
	{
	}
#pragma omp target exit data map(delete : grid)
#pragma omp target map(result) device(1) nowait
	result[1] = 2;
#pragma omp taskwait
}

static void routines(void)
{
	const int host = omp_get_initial_device();
	void *block = omp_target_alloc(16, 1);

	omp_target_memcpy(block, grid, 16, 0, 0, 1, host);
	omp_target_associate_ptr(grid, block, 16, 0, 1);
	omp_target_disassociate_ptr(grid, 1);
	omp_target_memcpy(grid, block, 8, 0, 0, host, 1);
	omp_target_free(block, 1);
}

static void between_devices(void)
{
	omp_target_memcpy(omp_target_alloc(8, 2), omp_target_alloc(8, 1), 8, 0, 0, 2, 1);
}

static void private_copy(void)
{
	int weights[3] = {1, 2, 3};

#pragma omp target teams num_teams(2) firstprivate(weights)
	weights[0]++;
}

static void switch_on(void)
{
#pragma omp target enter data map(to : grid)
	printf("grid host=%p device=%p\n", (void *)grid, omp_get_mapped_ptr(grid, 0));
	__tgt_set_info_flag(0x8);
#pragma omp target exit data map(from : grid)
	__tgt_set_info_flag(0);
#pragma omp target enter data map(to : grid)
	ompx_dump_mapping_tables();
}

static void *launch_often(void *unused)
{
	int x = 0;

	for (int i = 0; i < 200; i++) {
#pragma omp target map(x)
		x++;
	}
	return unused;
}

static void threads(void)
{
	pthread_t others[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&others[i], NULL, launch_often, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(others[i], NULL);
}

static void forks(void)
{
	private_copy();
	if (!fork()) {
		launch_often(NULL);
		exit(0);
	}
	wait(NULL);
}

static void overlap(void)
{
#pragma omp target enter data map(to : grid [0:4])
#pragma omp target enter data map(to : grid)
}

static void sudden_end(void)
{
	launch_often(NULL);
	_exit(0);
}

/* Its own file gets the number of the runtime's descriptor. */
static void close_and_move(void)
{
	close_descriptors();
	for (int i = 0; i < 30; i++)
		fopen("own", "w");
	if (!chdir("/"))
		launch_often(NULL);
}

static void odd_name(void)
{
#line 1 "a\"b\\c\033[2J\303\251\377.c"
#pragma omp target enter data map(to : grid)
}

#define PART(name) \
	if (strcmp(argv[1], #name) == 0) \
	name()

int main(int argc, char **argv)
{
	PART(directives);
	PART(routines);
	PART(between_devices);
	PART(private_copy);
	PART(switch_on);
	PART(threads);
	PART(forks);
	PART(overlap);
	PART(sudden_end);
	PART(close_and_move);
	PART(odd_name);
	return 0;
}
