#include "src/runtime/base/libomp.h"

#include <dlfcn.h>

/* clang's layout: libomp's header of 40 bytes, then the task's own data. */
struct task {
	void *shareds;
	void *routine;
	int32_t part;
	void *compiler_data[2];
	void (*work)(void *argument);
	void *argument;
};

typedef int32_t task_routine(int32_t thread, struct task *task);

static void *_Atomic handle;
static _Atomic enum offload_policy policy = OFFLOAD_DEFAULT;

/* Threads may find these together; each stores the same values. */
static int (*_Atomic get_default_device)(void);
static int (*_Atomic in_parallel)(void), (*_Atomic get_num_teams)(void);
static int32_t (*_Atomic global_thread_num)(void *location);
static void (*_Atomic wait_deps)(void *location, int32_t thread, int32_t count, void *list,
				 int32_t noalias_count, void *noalias_list);
static struct task *(*_Atomic task_alloc)(void *location, int32_t thread, int32_t flags,
					  size_t size, size_t shareds_size, task_routine *routine,
					  int64_t device);
static int32_t (*_Atomic task_with_deps)(void *location, int32_t thread, struct task *task,
					 int32_t count, void *list, int32_t noalias_count,
					 void *noalias_list);

/* By name, because a library that was opened with RTLD_LOCAL keeps its libomp to itself. */
static void *open_loaded_libomp(void)
{
	static const char *const names[] = {"libomp.so.5", "libomp.so", "libiomp5.so", NULL};

	for (size_t i = 0; i < LENGTH(names); i++) {
		void *library = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);

		if (library && dlsym(library, "__kmpc_get_target_offload"))
			return library;
	}
	dlerror(); /* The program must not find our failures there. */
	return NULL;
}

void libomp_find(void)
{
	void *library = load_acquire(&handle) ? NULL : open_loaded_libomp();

	if (!library)
		return;

	int (*get_target_offload)(void) = dlsym(library, "__kmpc_get_target_offload");

	/* libomp calls dladdr under its own lock as it starts, so it has to start now. */
	policy = (enum offload_policy)get_target_offload();
	global_thread_num = dlsym(library, "__kmpc_global_thread_num");
	wait_deps = dlsym(library, "__kmpc_omp_wait_deps");
	task_with_deps = dlsym(library, "__kmpc_omp_task_with_deps");
	task_alloc = dlsym(library, "__kmpc_omp_target_task_alloc");
	get_default_device = dlsym(library, "omp_get_default_device");
	in_parallel = dlsym(library, "omp_in_parallel");
	get_num_teams = dlsym(library, "omp_get_num_teams");
	store_release(&handle, library);
}

void *libomp_symbol(const char *name)
{
	void *library = load_acquire(&handle);

	return library ? dlsym(library, name) : NULL;
}

enum offload_policy libomp_offload_policy(void)
{
	return load_relaxed(&policy);
}

int libomp_default_device(void)
{
	int (*get)(void) = load_relaxed(&get_default_device);

	return likely(get) ? get() : 0;
}

bool libomp_is_in_team(void)
{
	return load_acquire(&handle) && (in_parallel() || get_num_teams() > 1);
}

void libomp_wait_for(struct libomp_dependences dependences)
{
	if (dependences.count > 0 && load_acquire(&handle))
		wait_deps(NULL, global_thread_num(NULL), dependences.count, dependences.list, 0,
			  NULL);
}

static int32_t run_task(int32_t thread, struct task *task)
{
	(void)thread;
	task->work(task->argument);
	return 0;
}

void libomp_defer(void (*work)(void *argument), void *argument,
		  struct libomp_dependences dependences)
{
	const int32_t on_hidden_helper = 0x80;

	if (!load_acquire(&handle)) {
		work(argument);
		return;
	}

	const int32_t thread = global_thread_num(NULL);
	struct task *task =
		task_alloc(NULL, thread, on_hidden_helper, sizeof(*task), 0, run_task, -1);

	task->work = work;
	task->argument = argument;
	task_with_deps(NULL, thread, task, dependences.count, dependences.list, 0, NULL);
}
