/*
 * workloads NAME ITERATIONS SIZE
 * Times one workload, less its setting up, and checks its result. Prints the nanoseconds for each
 * iteration and the number of regions that it launched, which a recording must hold exactly.
 */
#include <dlfcn.h>
#include <err.h>
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SMALL 64 /* Doubles: 512 bytes. */
#define MAX_THREADS 2
#define KERNELS_PER_LIBRARY 20 /* In kernels.c. */

static long iterations, size, launches;
static double started, elapsed;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void timer_start(void)
{
	started = now();
}

static void timer_stop(long launched)
{
	elapsed += now() - started;
	launches += launched;
}

static void expect(double actual, long expected)
{
	if (actual != (double)expected)
		errx(EXIT_FAILURE, "the result is %g, not %ld", actual, expected);
}

/* Written to, so that no page fault on the host's side is timed. */
static void *allocate(size_t bytes)
{
	void *block = malloc(bytes);

	if (!block)
		err(EXIT_FAILURE, "cannot allocate %zu bytes", bytes);
	explicit_bzero(block, bytes);
	return block;
}

/* A fixed sequence, so that every runtime gets the same. */
static long random_below(long limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1;
	return (long)((state >> 32) * (uint64_t)limit >> 32);
}

/* main() has launched the one region. */
static void startup(void)
{
}

static void empty_region(void)
{
	timer_start();
	for (long i = 0; i < iterations; i++) {
#pragma omp target
		;
	}
	timer_stop(iterations);
}

static void launch_on_three(double *a, double *b, double *c)
{
	for (long i = 0; i < iterations; i++) {
#pragma omp target map(to : a[:SMALL], b[:SMALL]) map(tofrom : c[:SMALL])
		c[0] += a[0] * b[0];
	}
}

static void new_arrays(void)
{
	double a[SMALL] = {1}, b[SMALL] = {1}, c[SMALL] = {0};

	timer_start();
	launch_on_three(a, b, c);
	timer_stop(iterations);
	expect(c[0], iterations);
}

static void *launch_on_present(void *unused)
{
	double a[SMALL] = {1}, b[SMALL] = {1}, c[SMALL] = {0};

#pragma omp target data map(to : a, b) map(tofrom : c)
	launch_on_three(a, b, c);
	expect(c[0], iterations);
	return unused;
}

static void present_arrays(void)
{
	timer_start();
	launch_on_present(NULL);
	timer_stop(iterations);
}

/* Each of `size` threads does all the iterations. */
static void threads(void)
{
	pthread_t workers[MAX_THREADS];

	if (size > MAX_THREADS)
		errx(EXIT_FAILURE, "at most %d threads", MAX_THREADS);
	timer_start();
	for (long i = 0; i < size; i++)
		if (pthread_create(&workers[i], NULL, launch_on_present, NULL))
			errx(EXIT_FAILURE, "cannot start a thread");
	for (long i = 0; i < size; i++)
		pthread_join(workers[i], NULL);
	timer_stop(iterations * size);
}

struct pair {
	double mapped[4], unmapped[4];
};

static void with_live_mappings(void (*operate)(struct pair *))
{
	struct pair *pairs = allocate(size * sizeof(*pairs));

	for (long i = 0; i < size; i++) {
		double *live = pairs[i].mapped;
#pragma omp target enter data map(to : live[:4])
	}
	timer_start();
	for (long i = 0; i < iterations; i++)
		operate(&pairs[random_below(size)]);
	timer_stop(0);
	for (long i = 0; i < size; i++) {
		double *live = pairs[i].mapped;

		expect(omp_target_is_present(live, omp_get_default_device()), 1);
#pragma omp target exit data map(release : live[:4])
	}
	free(pairs);
}

static void update_one(struct pair *pair)
{
	double *live = pair->mapped;
#pragma omp target update to(live[:4])
}

static void insert_one(struct pair *pair)
{
	double *fresh = pair->unmapped;
#pragma omp target enter data map(alloc : fresh[:4])
#pragma omp target exit data map(release : fresh[:4])
}

static void update(void)
{
	with_live_mappings(update_one);
}

static void insert(void)
{
	with_live_mappings(insert_one);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is what is measured. */
static __attribute__((noinline)) void insert_below(struct pair *pair, long depth)
{
	if (depth)
		insert_below(pair, depth - 1);
	else
		insert_one(pair);
	/* So that neither call becomes a jump. */
	pair->mapped[0]++;
}

static void nested(void)
{
	struct pair pair = {{0}, {0}};

	timer_start();
	for (long i = 0; i < iterations; i++)
		insert_below(&pair, size);
	timer_stop(0);
	expect(pair.mapped[0], iterations * (size + 1));
}

struct row {
	long length;
	double *cells;
};
#pragma omp declare mapper(struct row r) map(r, r.cells[:r.length])

static void mapper(void)
{
	const long count = size, length = 4;
	struct row *rows = allocate(count * sizeof(*rows));
	double *cells = allocate(count * length * sizeof(*cells));

	for (long i = 0; i < count; i++)
		rows[i] = (struct row){length, cells + i * length};
	timer_start();
	for (long i = 0; i < iterations; i++) {
#pragma omp target map(tofrom : rows[:count])
		rows[count - 1].cells[0]++;
	}
	timer_stop(iterations);
	expect(rows[count - 1].cells[0], iterations);
	free(cells);
	free(rows);
}

/* Loads `size` copies of kernels.c from the working folder, and launches each kernel once. */
static void libraries(void)
{
	for (long i = 0; i < size; i++) {
		char path[64];

		snprintf(path, sizeof(path), "./libkernels%ld.so", i);
		timer_start();

		void *library = dlopen(path, RTLD_NOW);
		long (*launch_all)(void) =
			library ? (long (*)(void))dlsym(library, "launch_all") : NULL;

		if (!launch_all)
			errx(EXIT_FAILURE, "%s", dlerror());

		const long ran = launch_all();

		timer_stop(ran);
		expect((double)ran, KERNELS_PER_LIBRARY);
	}
}

/* `size` bytes go to a present array and come back. */
static void copies(void)
{
	const long bytes = size;
	char *data = allocate(bytes);

#pragma omp target data map(to : data[:bytes])
	{
		timer_start();
		for (long i = 0; i < iterations; i++) {
			data[bytes - 1] = 1;
#pragma omp target update to(data[:bytes])
			data[bytes - 1] = 0;
#pragma omp target update from(data[:bytes])
		}
		timer_stop(0);
	}
	expect(data[bytes - 1], 1);
	free(data);
}

struct cell {
	double *neighbours;
	double values[7];
};

/* As `copies`, with an array of structs in the middle of which one pointer is attached. */
static void attached(void)
{
	const long count = size / (long)sizeof(struct cell);
	struct cell *cells = allocate(size), *middle = &cells[count / 2];
	double neighbours[SMALL] = {0};

	middle->neighbours = neighbours;
#pragma omp target data map(to : cells[:count])
#pragma omp target data map(to : middle->neighbours[:SMALL])
	{
		timer_start();
		for (long i = 0; i < iterations; i++) {
			cells[count - 1].values[0] = 1;
#pragma omp target update to(cells[:count])
			cells[count - 1].values[0] = 0;
#pragma omp target update from(cells[:count])
		}
		timer_stop(0);
	}
	expect(cells[count - 1].values[0] + (middle->neighbours == neighbours), 2);
	free(cells);
}

/* A solver that maps both its arrays of `size` bytes anew for each light kernel. */
static void transfers(void)
{
	const long count = size / (long)sizeof(double);
	double *input = allocate(size), *field = allocate(size);

	timer_start();
	for (long i = 0; i < iterations; i++) {
		input[0] = (double)(2 * i);
#pragma omp target map(to : input[:count]) map(tofrom : field[:count])
		for (long j = 0; j < count; j++)
			field[j] += input[j] + 1;
	}
	timer_stop(iterations);
	expect(field[0], iterations * iterations);
	free(field);
	free(input);
}

static void forks(void)
{
	timer_start();
	for (long i = 0; i < iterations; i++) {
		const pid_t child = fork();
		int status = -1;

		if (!child)
			_exit(EXIT_SUCCESS);
		waitpid(child, &status, 0);
		expect(status, 0);
	}
	timer_stop(0);
}

static void require_device(void)
{
	int on_host = 1;

#pragma omp target map(from : on_host)
	on_host = omp_is_initial_device();
	if (on_host)
		errx(EXIT_FAILURE, "regions run on the host, not on a device");
	launches++;
}

static const struct {
	const char *name;
	void (*run)(void);
} workloads[] = {
	{"startup", startup},	     {"empty", empty_region},  {"new", new_arrays},
	{"present", present_arrays}, {"threads", threads},     {"update", update},
	{"insert", insert},	     {"mapper", mapper},       {"libraries", libraries},
	{"copies", copies},	     {"transfers", transfers}, {"nested", nested},
	{"attached", attached},	     {"forks", forks},
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 4 && i < sizeof(workloads) / sizeof(*workloads); i++) {
		if (strcmp(argv[1], workloads[i].name) != 0)
			continue;
		iterations = strtol(argv[2], NULL, 10);
		size = strtol(argv[3], NULL, 10);
		require_device();
		workloads[i].run();
		printf("%.1f %ld\n", elapsed / (double)iterations, launches);
		return EXIT_SUCCESS;
	}
	errx(EXIT_FAILURE, "usage: workloads NAME ITERATIONS SIZE");
}
