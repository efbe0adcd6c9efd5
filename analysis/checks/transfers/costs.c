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
	row->estimates += copy->is_estimate;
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
	row->estimates += kernel->is_estimate;
	row->teams = MAX(row->teams, kernel->teams);
	row->threads = MAX(row->threads, kernel->threads);
	costs->in_kernels = add_capped(costs->in_kernels, kernel->duration);
	costs->launches++;
}

void costs_add_operation(struct costs *costs, const struct operation *operation)
{
	if (!operation->is_in_part)
		return;
	costs->has_estimates |= operation->is_estimate;
	if (operation->kind == OPERATION_COPY && operation->cause != CAUSE_pointer)
		add_copy(costs, operation);
	else if (operation->kind == OPERATION_KERNEL)
		add_kernel(costs, operation);
	else if (operation->kind == OPERATION_ALLOCATE || operation->kind == OPERATION_FREE)
		costs->in_allocation = add_capped(costs->in_allocation, operation->duration);
}

static void add_copies(struct costs *costs, const struct copy_key *key, const struct whole_sum *sum)
{
	struct copy_costs *row = TALLY_GET(&costs->copies, struct copy_costs, key);

	row->smallest = row->count ? MIN(row->smallest, sum->least) : sum->least;
	row->largest = MAX(row->largest, sum->most);
	row->count += sum->count;
	row->estimates += key->device->is_asynchronous ? sum->count : 0;
	row->bytes = add_capped(row->bytes, sum->bytes);
	row->nanoseconds = add_capped(row->nanoseconds, sum->nanoseconds);
	row->sizes[sum->size_class] += sum->count;
	costs->in_copies = add_capped(costs->in_copies, sum->nanoseconds);
	costs->copied_bytes = add_capped(costs->copied_bytes, sum->bytes);
}

static void add_kernels(struct costs *costs, const struct kernel_key *key,
			const struct whole_sum *sum)
{
	struct kernel_costs *row = TALLY_GET(&costs->kernels, struct kernel_costs, key);

	row->shortest = row->count ? MIN(row->shortest, sum->least) : sum->least;
	row->longest = MAX(row->longest, sum->most);
	row->count += sum->count;
	row->estimates += key->device->is_asynchronous ? sum->count : 0;
	row->nanoseconds = add_capped(row->nanoseconds, sum->nanoseconds);
	costs->in_kernels = add_capped(costs->in_kernels, sum->nanoseconds);
	costs->launches += sum->count;
}

void costs_take_sums(struct costs *costs, struct process *process)
{
	costs_clear(costs);
	*costs = (struct costs){.in_initialization = costs->in_initialization};
	FOR_EACH(const struct whole_sum, sum, process->sums) {
		const struct site *site = process_site(process, sum->site);
		const struct device *device = process_device(process, sum->device);

		costs->has_estimates |= device->is_asynchronous;
		if (sum->kind <= SUM_BETWEEN_DEVICES)
			add_copies(costs,
				   &(struct copy_key){process_site(process, sum->subject), site,
						      device, sum->kind},
				   sum);
		else if (sum->kind == SUM_KERNELS)
			add_kernels(costs,
				    &(struct kernel_key){process_entry(process, sum->subject), site,
							 device},
				    sum);
		else if (sum->kind == SUM_CONSTRUCTS)
			costs->in_constructs = add_capped(costs->in_constructs, sum->nanoseconds);
		else if (sum->kind == SUM_ALLOCATOR)
			costs->in_allocation = add_capped(costs->in_allocation, sum->nanoseconds);
	}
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
