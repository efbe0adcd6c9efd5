/* Launches. Instead of running a kernel, the fake checks and logs what the kernel would see. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "module.h"

enum {
	REDUCTION_FIELDS = 20,
	CLANG_23_ENVIRONMENT = 40,
	DEEPEST_POINTER = 3,
	WORD = sizeof(uint64_t)
};

struct launch {
	struct fake_operation operation;
	CUfunction function;
	unsigned grid[3];
	unsigned block[3];
	unsigned shared;
	uint64_t parameters[];
};

static uint64_t read_word(const struct launch *launch, CUdeviceptr address, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, fake_memory_resolve(launch->operation.context, address, size), size);
	return word;
}

/* Addresses differ between runtimes, so a pointer is shown as "*" and the word that it points to.
 */
static void print_value(FILE *line, const struct launch *launch, uint64_t value)
{
	size_t extent;

	fputc('"', line);
	for (int depth = 0; depth < DEEPEST_POINTER && (extent = fake_memory_extent(value));
	     depth++) {
		fputc('*', line);
		value = read_word(launch, value, extent < WORD ? extent : WORD);
	}
	fprintf(line, "%" PRIx64 "\"", value);
}

static void print_parameters(FILE *line, const struct launch *launch)
{
	fputs(", \"parameters\": [", line);
	for (size_t i = 0; i < launch->function->size / WORD; i++) {
		fputs(i ? ", " : "", line);
		print_value(line, launch, launch->parameters[i]);
	}
	fputc(']', line);
}

static void print_environment(FILE *line, const struct launch *launch)
{
	size_t size;
	CUmodule module = launch->function->module;
	const uint64_t *words =
		fake_module_variable(module, "__omp_rtl_device_environment", &size)
			?: fake_module_variable(module, "omptarget_device_environment", &size);

	fputs(", \"environment\": [", line);
	for (size_t i = 0; i < size / WORD; i++)
		fprintf(line, "%s%" PRIu64, i ? ", " : "", words[i]);
	fputs("], \"indirect\": [", line);
	for (size_t i = 0; size / WORD > 4 && i < 2 * words[4]; i++)
		fprintf(line, "%s%" PRIu64, i ? ", " : "",
			read_word(launch, words[3] + i * WORD, WORD));
	fputc(']', line);
}

static void print_array(FILE *line, const struct launch *launch, const char *start, const char *end)
{
	size_t size;
	CUmodule module = launch->function->module;
	uint64_t first = *(const uint64_t *)fake_module_variable(module, start, &size);
	uint64_t last = *(const uint64_t *)fake_module_variable(module, end, &size);

	fputs(", \"array\": [", line);
	for (uint64_t at = first; at < last; at += WORD)
		fprintf(line, "%s\"%s\"", at > first ? ", " : "",
			fake_module_name_at(module, read_word(launch, at, WORD)));
	fputc(']', line);
}

static void log_launch(const struct launch *launch)
{
	const char *name = launch->function->name;
	char *text;
	size_t length;
	FILE *line = open_memstream(&text, &length);

	fprintf(line,
		"{\"launch\": \"%s\", \"gpu\": %d, \"grid\": [%u, %u, %u], "
		"\"block\": [%u, %u, %u], \"shared\": %u",
		name, launch->operation.context->gpu, launch->grid[0], launch->grid[1],
		launch->grid[2], launch->block[0], launch->block[1], launch->block[2],
		launch->shared);
	print_parameters(line, launch);
	print_environment(line, launch);
	if (strcmp(name, "nvptx$device$init") == 0)
		print_array(line, launch, "__init_array_start", "__init_array_end");
	if (strcmp(name, "nvptx$device$fini") == 0)
		print_array(line, launch, "__fini_array_start", "__fini_array_end");
	fclose(line);
	fake_log("%s}\n", text);
	free(text);
}

static void use_last_environment(const struct launch *launch, size_t size)
{
	CUcontext context = launch->operation.context;
	uint64_t *record = fake_memory_resolve(
		context, launch->parameters[launch->function->size / WORD - 1], 4 * WORD);

	FAKE_REQUIRE((uint32_t)record[2] == 0, "the reduction's counter is not 0");
	memset(fake_memory_resolve(context, record[0], size), 1, size);
	record[2] = 1;
}

/* As the real kernel may, this one leaves its counters and its buffer dirty. */
static void use_reduction_buffer(const struct launch *launch)
{
	CUcontext context = launch->operation.context;
	char name[512];
	size_t size;
	const char *environment;
	int32_t shape[2];
	uint64_t *record;

	snprintf(name, sizeof(name), "%s_kernel_environment", launch->function->name);
	environment = fake_module_variable(launch->function->module, name, &size);
	if (!environment)
		return;
	memcpy(shape, environment + REDUCTION_FIELDS, sizeof(shape));
	if (size == CLANG_23_ENVIRONMENT) {
		use_last_environment(launch, (size_t)shape[0] * launch->grid[0]);
		return;
	}
	size = (size_t)shape[0] * shape[1];
	if (!size)
		return;
	record = fake_memory_resolve(context, launch->parameters[0], 2 * WORD);
	FAKE_REQUIRE(record[0] == 0, "the reduction's counters are not 0");
	memset(fake_memory_resolve(context, record[1], size), 1, size);
	record[0] = 1;
}

static uint64_t run_launch(const struct fake_operation *operation)
{
	const struct launch *launch = (const struct launch *)operation;
	const char *faulting = getenv("FAKE_CUDA_FAULT");

	FAKE_REQUIRE(launch->function->module->context, "the module was unloaded under its kernel");
	log_launch(launch);
	use_reduction_buffer(launch);
	if (faulting && strstr(launch->function->name, faulting))
		operation->context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
	return FAKE_KERNEL_TIME;
}

static void copy_parameters(struct launch *launch, void **pointers, void **extra)
{
	size_t wanted = launch->function->size;
	size_t size = 0;
	const void *buffer = NULL;

	FAKE_REQUIRE(!pointers || !extra, "the parameters come in both forms");
	for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2)
		if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
			size = *(const size_t *)extra[1];
		else
			buffer = extra[1];
	FAKE_REQUIRE(pointers || buffer || !wanted, "the parameters are missing");
	FAKE_REQUIRE(pointers || size == wanted, "%s takes %zu bytes of parameters, not %zu",
		     launch->function->name, wanted, size);
	for (size_t i = 0; i < wanted / WORD; i++)
		memcpy(&launch->parameters[i],
		       pointers ? pointers[i] : (const char *)buffer + i * WORD, WORD);
}

static void check_geometry(const struct launch *launch)
{
	uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];

	FAKE_REQUIRE(threads >= 1 && threads <= 1024, "a block has %" PRIu64 " threads", threads);
	FAKE_REQUIRE(launch->grid[0] && launch->grid[0] <= INT32_MAX && launch->grid[1] &&
			     launch->grid[2],
		     "the grid is empty or too large");
	FAKE_REQUIRE(launch->shared <= launch->function->shared_limit,
		     "the kernel may not have %u bytes of shared memory", launch->shared);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
			unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
			unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
			void **extra)
{
	FAKE_CALL(NEEDS_INIT);
	struct launch *launch = fake_allocate(sizeof(*launch) + f->size);

	FAKE_REQUIRE(f->module->context, "the kernel is unloaded");
	*launch = (struct launch){
		{.run = run_launch, .context = f->module->context, .is_kernel = true},
		f,
		{gridDimX, gridDimY, gridDimZ},
		{blockDimX, blockDimY, blockDimZ},
		sharedMemBytes};
	check_geometry(launch);
	copy_parameters(launch, kernelParams, extra);
	fake_stream_add(hStream, &launch->operation);
	return CUDA_SUCCESS;
}
