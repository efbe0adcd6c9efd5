/* Times OpenMP constructs beside the bare driver calls that do the same, in alternating rounds. */
#include <stdio.h>
#include <string.h>

#include "checks.h"
#include "driver_calls.h"

enum {
	ROUNDS = 15,
	SMALL = 512,
	LARGE = 256 << 20
};

/* clang-format off */
#define CALLS(X) \
	X(cuLaunchKernel) X(cuMemAlloc) X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) \
	X(cuModuleGetFunction) X(cuModuleLoadData) X(cuStreamCreate) X(cuStreamSynchronize)
#define MEMBER(name) __typeof__(name) *name;
#define RESOLVE(name) driver.name = DRIVER_FUNCTION(name);
static struct {
	CALLS(MEMBER)
} driver;
/* clang-format on */

static CUstream stream;
static CUfunction empty_kernel;
static CUdeviceptr device_bytes;

static void check(CUresult result)
{
	if (result == CUDA_SUCCESS)
		return;
	fprintf(stderr, "a bare driver call failed with error %d\n", result);
	exit(EXIT_FAILURE);
}

static void bare_launch(char *unused)
{
	check(driver.cuLaunchKernel(empty_kernel, 1, 1, 1, 128, 1, 1, 0, stream, NULL, NULL));
	check(driver.cuStreamSynchronize(stream));
}

static void openmp_launch(char *unused)
{
#pragma omp target
	{
	}
}

static void bare_region(char *host)
{
	for (int at = 0; at < 3 * SMALL; at += SMALL)
		check(driver.cuMemcpyHtoDAsync(device_bytes + at, host + at, SMALL, stream));
	check(driver.cuLaunchKernel(empty_kernel, 1, 1, 1, 128, 1, 1, 0, stream, NULL, NULL));
	for (int at = 0; at < 3 * SMALL; at += SMALL)
		check(driver.cuMemcpyDtoHAsync(host + at, device_bytes + at, SMALL, stream));
	check(driver.cuStreamSynchronize(stream));
}

static void openmp_region(char *host)
{
	char *a = host;
	char *b = host + SMALL;
	char *c = host + 2 * SMALL;

#pragma omp target map(a [0:SMALL], b [0:SMALL], c [0:SMALL])
	a[0] = b[0] + c[0];
}

static void bare_upload(char *host)
{
	check(driver.cuMemcpyHtoDAsync(device_bytes, host, LARGE, stream));
	check(driver.cuStreamSynchronize(stream));
}

static void openmp_upload(char *host)
{
#pragma omp target update to(host [0:LARGE])
}

static void bare_download(char *host)
{
	check(driver.cuMemcpyDtoHAsync(host, device_bytes, LARGE, stream));
	check(driver.cuStreamSynchronize(stream));
}

static void openmp_download(char *host)
{
#pragma omp target update from(host [0:LARGE])
}

struct workload {
	const char *name;
	void (*sides[2])(char *host); /* Bare, then OpenMP. */
	char *host;
	int repeats;
};

static int compare_times(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

static double median(double *values)
{
	qsort(values, ROUNDS, sizeof(*values), compare_times);
	return values[ROUNDS / 2];
}

static double microseconds_each(const struct workload *workload, int side)
{
	double start = omp_get_wtime();

	for (int i = 0; i < workload->repeats; i++)
		workload->sides[side](workload->host);
	return (omp_get_wtime() - start) * 1e6 / workload->repeats;
}

static void compare(const struct workload *workload)
{
	double times[2][ROUNDS];
	double ratios[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		for (int turn = round; turn < round + 2; turn++)
			times[turn % 2][round] = microseconds_each(workload, turn % 2);
		ratios[round] = times[1][round] / times[0][round];
	}
	printf("%-32s %10.1f %10.1f %7.3f\n", workload->name, median(times[0]), median(times[1]),
	       median(ratios));
}

/* The first construct has made the device's primary context current. */
static void start_driver(void)
{
	CUmodule module;

	openmp_launch(NULL);
	CALLS(RESOLVE)
	check(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
	check(driver.cuMemAlloc(&device_bytes, LARGE));
	check(driver.cuModuleLoadData(&module, ".version 7.0\n.target sm_70\n.address_size 64\n"
					       ".visible .entry empty() { ret; }"));
	check(driver.cuModuleGetFunction(&empty_kernel, module, "empty"));
}

int main(void)
{
	static char small[3 * SMALL];
	char *pageable = malloc(LARGE);
	char *pinned = llvm_omp_target_alloc_host(LARGE, omp_get_default_device());
	const struct workload workloads[] = {
		{"empty region", {bare_launch, openmp_launch}, NULL, 2000},
		{"region with three 512 B arrays", {bare_region, openmp_region}, small, 500},
		{"256 MiB to device, pageable", {bare_upload, openmp_upload}, pageable, 1},
		{"256 MiB from device, pageable", {bare_download, openmp_download}, pageable, 1},
		{"256 MiB to device, pinned", {bare_upload, openmp_upload}, pinned, 2},
		{"256 MiB from device, pinned", {bare_download, openmp_download}, pinned, 2},
	};

	start_driver();
	memset(pageable, 1, LARGE);
	memset(pinned, 1, LARGE);
	printf("%-32s %10s %10s %7s\n", "median time in microseconds", "bare", "OpenMP", "ratio");
#pragma omp target data map(to : pageable [0:LARGE], pinned [0:LARGE])
	for (size_t i = 0; i < sizeof(workloads) / sizeof(workloads[0]); i++)
		compare(&workloads[i]);
	free(pageable);
	return EXIT_SUCCESS;
}
