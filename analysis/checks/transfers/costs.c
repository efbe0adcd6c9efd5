#include "analysis/checks/transfers/costs.h"

static void add_copy(struct costs *costs, const struct operation *copy)
{
	const struct copy_key key = {copy->variable, copy->site, copy->device, copy->direction};
	struct copy_costs *row = TALLY_GET(&costs->copies, struct copy_costs, &key);

	row->smallest = row->count ? MIN(row->smallest, copy->size) : copy->size;
	row->largest = MAX(row->largest, copy->size);
	row->count++;
	row->bytes = add_capped(row->bytes, copy->size);
	row->nanoseconds = add_capped(row->nanoseconds, copy->duration);
	row->sizes[g_bit_storage(copy->size) - 1]++;
	costs->in_copies = add_capped(costs->in_copies, copy->duration);
	costs->copied_bytes = add_capped(costs->copied_bytes, copy->size);
}

static void add_kernel(struct costs *costs, const struct operation *kernel)
{
	const struct kernel_key key = {kernel->kernel, kernel->site, kernel->device};
	struct kernel_costs *row = TALLY_GET(&costs->kernels, struct kernel_costs, &key);

	row->shortest = row->count ? MIN(row->shortest, kernel->duration) : kernel->duration;
	row->longest = MAX(row->longest, kernel->duration);
	row->count++;
	row->nanoseconds = add_capped(row->nanoseconds, kernel->duration);
	row->teams = MAX(row->teams, kernel->teams);
	row->threads = MAX(row->threads, kernel->threads);
	costs->in_kernels = add_capped(costs->in_kernels, kernel->duration);
	costs->launches++;
}

void costs_add_operation(struct costs *costs, const struct operation *operation)
{
	if (operation->kind == OPERATION_COPY && operation->cause != CAUSE_pointer)
		add_copy(costs, operation);
	else if (operation->kind == OPERATION_KERNEL)
		add_kernel(costs, operation);
	else if (operation->kind == OPERATION_ALLOCATE || operation->kind == OPERATION_FREE)
		costs->in_allocation = add_capped(costs->in_allocation, operation->duration);
}

void costs_clear(struct costs *costs)
{
	tally_clear(&costs->copies);
	tally_clear(&costs->kernels);
}

uint64_t costs_in_runtime(const struct costs *costs)
{
	const uint64_t named =
		add_capped(add_capped(costs->in_kernels, costs->in_copies),
			   add_capped(costs->in_allocation, costs->in_initialization));

	return costs->in_constructs - MIN(costs->in_constructs, named);
}
