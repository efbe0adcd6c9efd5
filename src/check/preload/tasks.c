#include "src/check/preload/tasks.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "src/check/preload/heap_index.h"
#include "src/check/preload/interpose.h"

#define KEPT_LIMIT 1024
#define KEPT_BYTES_LIMIT ((size_t)1 << 30)
#define MAKER_SLOTS 4096
#define SITE_SLOTS 1024
#define HEAD_START_STEPS 50
#define HEAD_START_STEP_US 100

typedef int32_t task_entry(int32_t thread, void *task);

struct task {
	void *handle; /* libomp's. */
	task_entry *entry;
	uint64_t number;
	bool is_first_of_site;
	TAILQ_ENTRY(task) link;
};

/* A thread that makes tasks. Only its own waits are for them. It is never freed. */
struct maker {
	_Atomic uint64_t awaited;
};

struct kept_block {
	struct heap_block block;
	uint64_t latest_task;
	struct call_stack stack;
	void (*release)(void *memory); /* NULL if it is only remembered. */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, task) pending = TAILQ_HEAD_INITIALIZER(pending); /* Oldest first. */
static void *pending_by_handle;
static _Atomic uint64_t latest, pending_count;
static struct maker *_Atomic makers[MAKER_SLOTS]; /* By the numbers of the latest tasks. */
static struct kept_block kept[KEPT_LIMIT];	  /* A ring, oldest first. */
static size_t kept_first, kept_count, kept_bytes;

static THREAD_LOCAL uint64_t current;
static THREAD_LOCAL struct maker *self;
/* This file allocates too, and so does the unwinder. */
static THREAD_LOCAL bool is_inside;

static void lock(void)
{
	is_inside = true;
	pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
	pthread_mutex_unlock(&mutex);
	is_inside = false;
}

/* A child has none of the threads that would run its parent's tasks. */
static void unlock_in_child(void)
{
	TAILQ_INIT(&pending);
	pending_by_handle = NULL;
	pending_count = 0;
	unlock();
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
	pthread_atfork(lock, unlock, unlock_in_child);
}

uint64_t task_current(void)
{
	return current;
}

bool task_is_awaited(uint64_t number)
{
	return !number || latest - number >= MAKER_SLOTS ||
	       makers[number % MAKER_SLOTS]->awaited >= number;
}

static struct kept_block *kept_at(size_t index)
{
	return &kept[(kept_first + index) % KEPT_LIMIT];
}

bool tasks_keep_freed(struct heap_block block, const void *caller, void (*release)(void *memory))
{
	static atomic_bool is_full;

	if (!pending_count && is_full)
		is_full = false;
	if (!pending_count || is_full || !block.size || current || is_inside)
		return false;
	/* The unwinder may free memory itself. */
	is_inside = true;

	const struct call_stack stack = call_stack_from(caller);

	lock();
	is_full = kept_count == KEPT_LIMIT || kept_bytes > KEPT_BYTES_LIMIT;

	const bool keeps = pending_count && !is_full;

	if (keeps) {
		*kept_at(kept_count++) = (struct kept_block){block, latest, stack, release};
		kept_bytes += block.size;
	}
	unlock();
	return keeps && release;
}

static void release_kept(void)
{
	const struct task *oldest = TAILQ_FIRST(&pending);

	while (kept_count && (!oldest || kept_at(0)->latest_task < oldest->number)) {
		if (kept_at(0)->release)
			kept_at(0)->release((void *)kept_at(0)->block.begin);
		kept_bytes -= kept_at(0)->block.size;
		kept_first++;
		kept_count--;
	}
}

bool task_find_early_free(uintptr_t address, struct call_stack *stack)
{
	struct heap_block block;
	const bool is_reused = current && heap_index_find(address, &block);
	bool is_found = false;

	if (!current)
		return false;
	lock();
	for (size_t index = 0; index < kept_count && !is_found; index++) {
		const struct kept_block *freed = kept_at(index);

		/* Memory that was not kept may be another block by now. */
		is_found = address - freed->block.begin < freed->block.size &&
			   (freed->release || (freed->latest_task >= current && !is_reused));
		*stack = freed->stack;
	}
	unlock();
	return is_found;
}

static int compare_handles(const void *a, const void *b)
{
	const struct task *first = a, *second = b;

	return (first->handle > second->handle) - (first->handle < second->handle);
}

/* A fault of timing should show in every run, so a line's first task lets its maker go first. */
static void give_head_start(const struct task *task)
{
	for (int step = 0; step < HEAD_START_STEPS && !task_is_awaited(task->number); step++)
		usleep(HEAD_START_STEP_US);
}

static int32_t run_task(int32_t thread, void *handle)
{
	const uint64_t outer = current;

	lock();

	struct task *task = *(struct task **)tfind(&(struct task){.handle = handle},
						   &pending_by_handle, compare_handles);

	tdelete(task, &pending_by_handle, compare_handles);
	unlock();
	if (task->is_first_of_site)
		give_head_start(task);
	current = task->number;

	const int32_t result = task->entry(thread, handle);

	current = outer;
	lock();
	TAILQ_REMOVE(&pending, task, link);
	pending_count--;
	release_kept();
	free(task);
	unlock();
	return result;
}

static uint64_t task_add(struct task *task)
{
	static task_entry *sites[SITE_SLOTS];
	task_entry **site = &sites[(uintptr_t)task->entry / 16 % SITE_SLOTS];

	lock();
	task->number = latest + 1;
	makers[task->number % MAKER_SLOTS] = self;
	latest = task->number;
	task->is_first_of_site = !*site;
	*site = task->entry;
	TAILQ_INSERT_TAIL(&pending, task, link);
	/* A task that was cancelled never ran, and libomp now reuses its memory. */
	*(struct task **)tsearch(task, &pending_by_handle, compare_handles) = task;
	pending_count++;
	unlock();
	return task->number;
}

typedef void *task_maker(void *place, int32_t thread, int32_t flags, size_t task_size,
			 size_t shared_size, task_entry *entry, int64_t device);
EXPORT task_maker make_target_task __asm__("__kmpc_omp_target_task_alloc");

void *make_target_task(void *place, int32_t thread, int32_t flags, size_t task_size,
		       size_t shared_size, task_entry *entry, int64_t device)
{
	if (listener && !self)
		self = calloc(1, sizeof(*self));

	struct task *task = self ? calloc(1, sizeof(*task)) : NULL;
	void *handle = NEXT(task_maker, "__kmpc_omp_target_task_alloc")(
		place, thread, flags, task_size, shared_size, task ? run_task : entry, device);

	if (task) {
		*task = (struct task){.handle = handle, .entry = entry};
		listener->new_task(task_add(task), (uintptr_t)entry);
	}
	return handle;
}

typedef int32_t task_waiter(void *place, int32_t thread);

#define WAIT_CALL(name) \
	EXPORT task_waiter wait_##name __asm__("__kmpc_" #name); \
	int32_t wait_##name(void *place, int32_t thread) \
	{ \
		if (self) \
			self->awaited = latest; \
		return NEXT(task_waiter, "__kmpc_" #name)(place, thread); \
	}

WAIT_CALL(omp_taskwait)
WAIT_CALL(end_taskgroup)
WAIT_CALL(barrier)

typedef void dependence_waiter(void *place, int32_t thread, int32_t count, void *list,
			       int32_t other_count, void *other_list, int32_t has_no_wait);

/* Which tasks it was for is not known, so it counts for those that have ended in order. */
static void note_partial_wait(void)
{
	if (!self)
		return;
	lock();

	const uint64_t ended = TAILQ_EMPTY(&pending) ? latest : TAILQ_FIRST(&pending)->number - 1;

	self->awaited = ended > self->awaited ? ended : self->awaited;
	unlock();
}

#define DEPENDENCE_CALL(name) \
	EXPORT dependence_waiter wait_##name __asm__("__kmpc_" #name); \
	void wait_##name(void *place, int32_t thread, int32_t count, void *list, \
			 int32_t other_count, void *other_list, int32_t has_no_wait) \
	{ \
		NEXT(dependence_waiter, "__kmpc_" #name) \
		(place, thread, count, list, other_count, other_list, has_no_wait); \
		note_partial_wait(); \
	}

DEPENDENCE_CALL(omp_wait_deps)
DEPENDENCE_CALL(omp_taskwait_deps_51)
