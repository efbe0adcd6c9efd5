#include "constructors.h"

#include <stdlib.h>
#include <string.h>

#include "copy.h"
#include "kernel.h"
#include "memory.h"
#include "module.h"
#include "src/util/numbers.h"

struct array_names {
	const char *kernel;
	const char *prefix; /* Of the variables that each hold a function and end in a priority. */
	const char *start;
	const char *end;
};

static const struct array_names init_array = {"nvptx$device$init", "__init_array_object_",
					      "__init_array_start", "__init_array_end"};
/* This kernel walks its array backwards. */
static const struct array_names fini_array = {"nvptx$device$fini", "__fini_array_object_",
					      "__fini_array_start", "__fini_array_end"};

static unsigned long priority_of(const struct cubin_symbol *symbol)
{
	return strtoul(strrchr(symbol->name, '_') + 1, NULL, 10);
}

/* Equal priorities keep the order of the symbol table, which is that of the link. */
static int compare_priorities(const void *left, const void *right)
{
	const struct cubin_symbol *a = left;
	const struct cubin_symbol *b = right;

	return COMPARE(priority_of(a), priority_of(b)) ?: COMPARE(a->index, b->index);
}

/* Only the device knows the functions' addresses, since the driver relocates them. */
static bool fill_array(struct offtrace_module *module, const struct cubin_symbol *symbols,
		       size_t count, uint64_t *array, struct offtrace_error *error)
{
	struct cubin_symbol *sorted = host_allocate(count * sizeof(*sorted), error);
	bool filled = true;

	if (!sorted)
		return false;
	memcpy(sorted, symbols, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), compare_priorities);
	for (size_t i = 0; filled && i < count; i++) {
		uint64_t function = 0;

		filled = module_read_global(module, sorted[i].name, &function, sizeof(function),
					    error) &&
			 copy_to_device(module->device, NULL, &array[i], &function,
					sizeof(function), error);
	}
	free(sorted);
	return filled;
}

static bool call_array(struct offtrace_module *module, const struct array_names *names,
		       const uint64_t *start, const uint64_t *end, struct offtrace_error *error)
{
	const struct offtrace_symbol kernel = {.name = names->kernel};
	struct offtrace_launch launch = {.teams = {1, 1, 1}, .threads = {1, 1, 1}};

	return module_write_global(module, names->start, &start, sizeof(start), error) &&
	       module_write_global(module, names->end, &end, sizeof(end), error) &&
	       kernel_find(module, &kernel, &launch.kernel, error) &&
	       kernel_launch(module->device, NULL, &launch, error);
}

static bool run_array(struct offtrace_module *module, const struct array_names *names,
		      struct offtrace_error *error)
{
	size_t count;
	const struct cubin_symbol *symbols =
		cubin_find_prefix(module->cubin, names->prefix, &count);
	struct offtrace_error later_error;
	void *array;
	bool called;

	if (!count)
		return true;
	if (!cubin_find(module->cubin, names->kernel))
		return error_set(
			error,
			"the image lacks %s, the kernel that calls them: compile the program again",
			names->kernel);
	if (!memory_allocate(module->device, OFFTRACE_MEMORY_DEVICE, count * sizeof(uint64_t),
			     &array, error))
		return false;
	called = fill_array(module, symbols, count, array, error) &&
		 call_array(module, names, array, (uint64_t *)array + count, error);
	return memory_release(module->device, OFFTRACE_MEMORY_DEVICE, array,
			      called ? error : &later_error) &&
	       called;
}

bool constructors_run(struct offtrace_module *module, struct offtrace_error *error)
{
	return run_array(module, &init_array, error);
}

bool destructors_run(struct offtrace_module *module, struct offtrace_error *error)
{
	size_t count;

	cubin_find_prefix(module->cubin, fini_array.prefix, &count);
	/* After a fork they are the parent's to run. */
	if (driver_is_inherited || !count)
		return true;
	if (!device_was_reset(module->device))
		return run_array(module, &fini_array, error);
	error_set(error, "the program has reset the device: leave out cudaDeviceReset");
	error->shut_down = true;
	return false;
}
