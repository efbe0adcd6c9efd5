#include "src/runtime/base/thread.h"

#include <pthread.h>
#include <unistd.h>

#include "tracepoints/thread_id.h"

/* Leaves each thread 2^44 constructs before its tokens meet the next one's. */
#define TOKEN_SHIFT 44

THREAD_LOCAL struct thread *current_thread;

static struct lock pool_lock;
static struct thread *free_threads;
static uint32_t thread_count;
static pthread_key_t exit_key;

static void thread_leave(void *record)
{
	struct thread *thread = record;

	current_thread = NULL;
	thread->has_stale_stacks = true;
	lock_acquire(&pool_lock);
	thread->next_free = free_threads;
	free_threads = thread;
	lock_release(&pool_lock);
}

static void create_key(void)
{
	pthread_key_create(&exit_key, thread_leave);
}

static struct thread *take_record(void)
{
	lock_acquire(&pool_lock);

	struct thread *thread = free_threads;

	if (thread) {
		free_threads = thread->next_free;
	} else {
		thread = must_allocate_lines(sizeof(*thread));
		thread->index = thread_count++;
		thread->token = (uint64_t)thread->index << TOKEN_SHIFT;
	}
	lock_release(&pool_lock);
	return thread;
}

static void identify(struct thread *thread)
{
	thread->pid = (uint32_t)getpid();
	thread->tid = (uint32_t)thread_id();
	thread->serial = 0;
}

struct thread *thread_arrive(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct thread *thread = take_record();

	pthread_once(&once, create_key);
	pthread_setspecific(exit_key, thread);
	identify(thread);
	thread->construct = NULL;
	current_thread = thread;
	return thread;
}

void threads_at_fork(enum fork_stage stage)
{
	lock_at_fork(&pool_lock, stage);
	if (stage == FORK_CHILD && current_thread)
		identify(current_thread);
}
