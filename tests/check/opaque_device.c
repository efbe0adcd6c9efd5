/*
 * The host plugin, made to behave as a GPU does and still run kernels: nothing happens before its
 * queue is waited for, and at any other time its memory faults. OPAQUE_INNER names the host plugin.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "plugins/offtrace-plugin.h"

#define ARENA_SIZE ((size_t)1 << 30)
#define ALIGNMENT 256
#define ARGUMENT_LIMIT 16
#define QUEUE_LIMIT 64

struct operation {
	void *to;
	const void *from;
	size_t size;
	struct offtrace_launch launch; /* If it has a kernel. */
	uint64_t arguments[ARGUMENT_LIMIT];
};

struct offtrace_queue {
	bool is_timed;
	size_t count;
	struct operation operations[QUEUE_LIMIT];
	struct offtrace_timing timings[QUEUE_LIMIT];
};

static const struct offtrace_plugin *inner;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *arena;
static _Atomic size_t arena_used = ARENA_SIZE / 2; /* With room for overruns on both sides. */

static bool allocate(struct offtrace_device *device, enum offtrace_memory_kind kind, size_t size,
		     void **block, struct offtrace_error *error)
{
	size_t rounded = (size + ALIGNMENT) / ALIGNMENT * ALIGNMENT;

	if (kind != OFFTRACE_MEMORY_DEVICE)
		return inner->ops->allocate(device, kind, size, block, error);
	*block = arena + atomic_fetch_add(&arena_used, rounded);
	return true;
}

static bool release(struct offtrace_device *device, enum offtrace_memory_kind kind, void *block,
		    struct offtrace_error *error)
{
	return kind == OFFTRACE_MEMORY_DEVICE || inner->ops->release(device, kind, block, error);
}

static struct operation *enqueue(struct offtrace_queue *queue)
{
	if (queue->count == QUEUE_LIMIT)
		abort();
	return memset(&queue->operations[queue->count++], 0, sizeof(struct operation));
}

static bool copy(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
		 const void *from, size_t size, struct offtrace_error *error)
{
	(void)device;
	(void)error;
	*enqueue(queue) = (struct operation){.to = to, .from = from, .size = size};
	return true;
}

static bool copy_between(struct offtrace_device *device, struct offtrace_queue *queue,
			 struct offtrace_device *to_device, void *to, const void *from, size_t size,
			 struct offtrace_error *error)
{
	(void)to_device;
	return copy(device, queue, to, from, size, error);
}

static bool launch(struct offtrace_device *device, struct offtrace_queue *queue,
		   struct offtrace_launch *request, struct offtrace_error *error)
{
	struct operation *operation = enqueue(queue);

	(void)device;
	(void)error;
	if (request->argument_count > ARGUMENT_LIMIT)
		abort();
	operation->launch = *request;
	operation->launch.arguments = memcpy(operation->arguments, request->arguments,
					     request->argument_count * sizeof(uint64_t));
	return true;
}

static bool acquire_queue(struct offtrace_device *device, bool timed, struct offtrace_queue **queue,
			  struct offtrace_error *error)
{
	(void)device;
	(void)error;
	*queue = calloc(1, sizeof(**queue));
	if (*queue)
		(*queue)->is_timed = timed;
	return *queue != NULL;
}

static bool run(struct offtrace_device *device, struct operation *operation,
		struct offtrace_error *error)
{
	if (operation->launch.kernel)
		return inner->ops->launch(device, NULL, &operation->launch, error);
	memcpy(operation->to, operation->from, operation->size);
	return true;
}

/* Each operation is said to take a microsecond. */
static bool wait(struct offtrace_device *device, struct offtrace_queue *queue,
		 const struct offtrace_timing **timings, size_t *timing_count,
		 struct offtrace_error *error)
{
	bool is_done = true;

	pthread_mutex_lock(&mutex);
	mprotect(arena, ARENA_SIZE, PROT_READ | PROT_WRITE);
	for (size_t index = 0; is_done && index < queue->count; index++) {
		is_done = run(device, &queue->operations[index], error);
		queue->timings[index] = (struct offtrace_timing){
			1000 * index, 1000, queue->operations[index].launch.kernel != NULL};
	}
	mprotect(arena, ARENA_SIZE, PROT_NONE);
	pthread_mutex_unlock(&mutex);
	*timings = queue->timings;
	*timing_count = queue->is_timed ? queue->count : 0;
	queue->count = 0;
	return is_done;
}

static void release_queue(struct offtrace_device *device, struct offtrace_queue *queue)
{
	(void)device;
	free(queue);
}

static const struct offtrace_device_ops ops = {
	.allocate = allocate,
	.release = release,
	.copy_to_device = copy,
	.copy_from_device = copy,
	.launch = launch,
	.copy_between = copy_between,
	.acquire_queue = acquire_queue,
	.wait = wait,
	.release_queue = release_queue,
};

/* The header declares it constant, and here it is filled in as the plugin loads. */
__attribute__((visibility("default"))) struct offtrace_plugin own __asm__("offtrace_plugin");

__attribute__((constructor)) static void start(void)
{
	inner = dlsym(dlopen(getenv("OPAQUE_INNER"), RTLD_NOW), "offtrace_plugin");
	arena = mmap(NULL, ARENA_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
		     0);
	own = *inner;
	own.name = "opaque";
	own.is_host = false;
	own.ops = &ops;
	own.is_accessible = NULL;
}
