#include "kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "module.h"
#include "queue.h"
#include "src/binary/entry_table.h"

/* What a kernel gets for its launch environment when it has no use for one. */
#define NO_LAUNCH_ENVIRONMENT UINT64_MAX

enum exec_mode {
	EXEC_BARE,
	EXEC_GENERIC,
	EXEC_SPMD,
	EXEC_GENERIC_SPMD,
	EXEC_SPMD_NO_LOOP = 6
};

/* The start of <kernel>_kernel_environment. A bound of 0 or less is none. */
struct kernel_environment {
	uint8_t uses_state_machine;
	uint8_t may_nest;
	uint8_t exec_mode;
	int32_t min_threads;
	int32_t max_threads;
	int32_t min_teams;
	int32_t max_teams;
	int32_t reduction_slot_size;
	int32_t reduction_slots; /* Clang 23 lacks this, and has a slot for each team. */
};

struct offtrace_kernel {
	struct offtrace_kernel *next;
	struct offtrace_device *device;
	CUfunction function;
	bool may_call_host;
	struct kernel_limits limits;
	size_t reduction_slot_size, reduction_slots;
	_Atomic uint32_t shared_limit; /* The dynamic shared memory that it may have so far. */
};

/* Leaves `bytes` alone if the image lacks the variable, or it is all zeros. */
static bool read_kernel_variable(const struct cubin *cubin, const char *kernel, const char *suffix,
				 void *bytes, size_t least, size_t most,
				 struct offtrace_error *error)
{
	const struct cubin_symbol *symbol;
	char *name;

	if (asprintf(&name, "%s%s", kernel, suffix) < 0)
		return error_set(error, "the host is out of memory");
	symbol = cubin_find(cubin, name);
	free(name);
	if (symbol && symbol->size < least)
		return error_set(error, "the kernel's %s is too short", suffix + 1);
	if (symbol && symbol->bytes)
		memcpy(bytes, symbol->bytes, MIN(symbol->size, most));
	return true;
}

static bool set_mode(struct kernel_limits *limits, uint8_t exec_mode, struct offtrace_error *error)
{
	static const enum offtrace_launch_mode modes[] = {
		[EXEC_BARE] = OFFTRACE_MODE_BARE,
		[EXEC_GENERIC] = OFFTRACE_MODE_GENERIC,
		[EXEC_SPMD] = OFFTRACE_MODE_SPMD,
		[EXEC_GENERIC_SPMD] = OFFTRACE_MODE_GENERIC_SPMD,
		[EXEC_SPMD_NO_LOOP] = OFFTRACE_MODE_SPMD,
	};

	if (exec_mode > EXEC_SPMD_NO_LOOP || modes[exec_mode] == OFFTRACE_MODE_NONE)
		return error_set(
			error, "the kernel has execution mode %u, which no supported compiler uses",
			exec_mode);
	limits->mode = modes[exec_mode];
	limits->has_no_loop = exec_mode == EXEC_SPMD_NO_LOOP;
	return true;
}

/* Clang 14 to 17 give only the mode, and a bare kernel has nothing. */
static bool read_environment(struct offtrace_kernel *kernel, const struct cubin *cubin,
			     const char *name, struct offtrace_error *error)
{
	struct kernel_environment environment = {0};

	if (!read_kernel_variable(cubin, name, "_exec_mode", &environment.exec_mode, 1, 1, error) ||
	    !read_kernel_variable(cubin, name, ENVIRONMENT_SUFFIX, &environment,
				  offsetof(struct kernel_environment, reduction_slots),
				  sizeof(environment), error))
		return false;
	kernel->limits.min_threads = MAX(environment.min_threads, 0);
	kernel->limits.max_threads = MAX(environment.max_threads, 0);
	kernel->reduction_slot_size = (size_t)MAX(environment.reduction_slot_size, 0);
	kernel->reduction_slots = (size_t)MAX(environment.reduction_slots, 0);
	return set_mode(&kernel->limits, environment.exec_mode, error);
}

static bool read_attributes(struct offtrace_kernel *kernel, struct offtrace_error *error)
{
	int max_threads;
	int shared_limit;

	if (!DRIVER_CALL(error, cuFuncGetAttribute, &max_threads,
			 CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function) ||
	    !DRIVER_CALL(error, cuFuncGetAttribute, &shared_limit,
			 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel->function))
		return false;
	kernel->limits.max_threads = limited(max_threads, kernel->limits.max_threads);
	kernel->shared_limit = shared_limit;
	return true;
}

static bool set_up(struct offtrace_kernel *kernel, const struct offtrace_module *module,
		   const char *name, struct offtrace_error *error)
{
	kernel->device = module->device;
	kernel->may_call_host = module->calls_host;
	return device_enter(module->device, error) &&
	       module_check_lookup(
		       driver.cuModuleGetFunction(&kernel->function, module->handle, name),
		       "cuModuleGetFunction", error) &&
	       read_environment(kernel, module->cubin, name, error) &&
	       read_attributes(kernel, error);
}

bool kernel_find(struct offtrace_module *module, const struct offtrace_symbol *symbol,
		 struct offtrace_kernel **found, struct offtrace_error *error)
{
	struct offtrace_kernel *kernel = host_allocate(sizeof(*kernel), error);

	if (!kernel || !set_up(kernel, module, symbol->name, error)) {
		free(kernel);
		return false;
	}
	kernel->next = atomic_exchange(&module->kernels, kernel);
	*found = kernel;
	return true;
}

void kernel_free_list(struct offtrace_kernel *first)
{
	while (first) {
		struct offtrace_kernel *next = first->next;

		free(first);
		first = next;
	}
}

void kernel_plan(const struct offtrace_device *device, struct offtrace_launch *launch)
{
	geometry_plan(&device->limits, &launch->kernel->limits, launch);
	launch->shared_bytes = MAX(launch->shared_bytes,
				   (uint32_t)MIN(device->settings.shared_memory_size, INT32_MAX));
}

/* A kernel has to ask for more than 48 KiB. The lock keeps the limit from ever going down. */
static bool allow_shared_memory(struct offtrace_kernel *kernel, uint32_t bytes,
				struct offtrace_error *error)
{
	bool allowed = true;

	if (bytes <= kernel->shared_limit)
		return true;
	pthread_mutex_lock(&kernel->device->lock);
	if (bytes > kernel->shared_limit) {
		allowed = DRIVER_CALL(error, cuFuncSetAttribute, kernel->function,
				      CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)bytes);
		if (allowed)
			kernel->shared_limit = bytes;
	}
	pthread_mutex_unlock(&kernel->device->lock);
	if (!allowed)
		error_append(error, "a team cannot have %u bytes of dynamic shared memory", bytes);
	return allowed;
}

static size_t reduction_size(const struct offtrace_launch *launch)
{
	const struct offtrace_kernel *kernel = launch->kernel;

	return kernel->reduction_slot_size *
	       (launch->has_last_environment ? launch->teams[0] : kernel->reduction_slots);
}

static bool needs_environment(const struct offtrace_launch *launch)
{
	return reduction_size(launch) || (launch->has_last_environment && launch->shared_bytes);
}

static bool pass_environment(struct offtrace_queue *queue, const struct offtrace_launch *launch,
			     struct offtrace_error *error)
{
	if (!launch->has_environment && !(launch->has_last_environment && launch->argument_count))
		return true;

	uint64_t *argument =
		&launch->arguments[launch->has_environment ? 0 : launch->argument_count - 1];

	*argument = NO_LAUNCH_ENVIRONMENT;
	if (!needs_environment(launch))
		return true;
	timer_note_gap(&queue->timer);
	if (!reduction_prepare(&queue->reduction, queue->stream, launch, reduction_size(launch),
			       error))
		return false;
	*argument = queue->reduction.block;
	return true;
}

static bool start_kernel(CUstream stream, const struct offtrace_launch *launch,
			 struct offtrace_error *error)
{
	size_t size = launch->argument_count * sizeof(*launch->arguments);
	void *parameters[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, launch->arguments,
			      CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};

	return DRIVER_CALL(error, cuLaunchKernel, launch->kernel->function, launch->teams[0],
			   launch->teams[1], launch->teams[2], launch->threads[0],
			   launch->threads[1], launch->threads[2], launch->shared_bytes, stream,
			   NULL, size ? parameters : NULL);
}

static bool queue_kernel(struct offtrace_queue *queue, const void *data,
			 struct offtrace_error *error)
{
	const struct offtrace_launch *launch = data;

	/* The kernel may read host memory that a staged copy has yet to write. */
	if (queue->staging.count && !queue_drain(queue, error))
		return false;
	queue->may_call_host = launch->kernel->may_call_host;
	return allow_shared_memory(launch->kernel, launch->shared_bytes, error) &&
	       pass_environment(queue, launch, error) && queue_start_clock(queue, true, error) &&
	       start_kernel(queue->stream, launch, error) && queue_stop_clock(queue, error);
}

/* The launch itself takes its context from the stream, as does the wait for it. */
static bool needs_context(const struct offtrace_queue *queue, const struct offtrace_launch *launch)
{
	return !queue || queue->is_timed || needs_environment(launch) ||
	       launch->shared_bytes > launch->kernel->shared_limit;
}

bool kernel_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		   struct offtrace_launch *launch, struct offtrace_error *error)
{
	return (!needs_context(queue, launch) || device_enter(device, error)) &&
	       queue_submit(device, queue, queue_kernel, launch, error);
}
