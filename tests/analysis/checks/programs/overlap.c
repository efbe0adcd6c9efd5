/* One thread copies while another's kernel is held open. The argument says what each one names. */
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define N 1024

#pragma omp declare target
int limit, unrelated;
#pragma omp end declare target

static double grid[N], spare[N];
static struct {
	double *cells;
} mesh = {spare};
static int started[2], released[2];
static const char *mode;

static int is(const char *name)
{
	return !strcmp(mode, name);
}

#pragma omp declare target
static void hold(int tell, int wait)
{
	char byte = 0;

	write(tell, &byte, 1);
	read(wait, &byte, 1);
}
#pragma omp end declare target

static void *compute(void *unused)
{
	const int tell = started[1], wait = released[0];
	const int length = is("disjoint") ? N / 2 : N;

#pragma omp target map(grid [0:length]) map(mesh) /* KERNEL */
	{
		hold(tell, wait);
		grid[0] += limit + mesh.cells[0];
	}
	return unused;
}

static void copy(void)
{
	if (is("whole") || is("ordered")) {
#pragma omp target update to(grid) /* UPDATE */
	} else if (is("halo") || is("disjoint")) {
#pragma omp target update to(grid [N / 2:N / 2])
	} else if (is("global")) {
#pragma omp target update to(limit)
	} else if (is("unrelated")) {
#pragma omp target update to(unrelated)
	} else if (is("pointee")) {
#pragma omp target update to(spare)
	} else if (is("memcpy")) {
		omp_target_memcpy(omp_get_mapped_ptr(grid, 0), grid, sizeof(grid), 0, 0, 0,
				  omp_get_initial_device());
	}
}

int main(int argc, char **argv)
{
	pthread_t thread;
	char byte = 0;

	mode = argv[1];
	pipe(started);
	pipe(released);
#pragma omp target enter data map(to : grid, mesh, mesh.cells [0:N])
	pthread_create(&thread, NULL, compute, NULL);
	read(started[0], &byte, 1);
	if (!is("ordered"))
		copy();
	write(released[1], &byte, 1);
	pthread_join(thread, NULL);
	if (is("ordered"))
		copy();
#pragma omp target exit data map(release : grid, mesh, mesh.cells [0:N])
	return 0;
}
