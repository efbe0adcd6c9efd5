/* The checks leave the program's signals, forks and descriptors to the program. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static bool fill_on_device(void)
{
	int array[N];
#pragma omp target map(from : array)
	for (int i = 0; i < N; i++)
		array[i] = i;
	return array[N - 1] == N - 1;
}

static sigjmp_buf recovery;

static void recover(int number)
{
	siglongjmp(recovery, number);
}

SCENARIO(program_handles_faults)
{
	volatile int *closed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	signal(SIGSEGV, recover);
	bool is_filled = fill_on_device();
	if (!sigsetjmp(recovery, 1))
		return *closed && false;
	return is_filled && signal(SIGSEGV, SIG_DFL) == recover &&
	       signal(SIGTRAP, SIG_DFL) == SIG_DFL;
}

SCENARIO(program_blocks_signals)
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	return fill_on_device();
}

static _Atomic bool is_done;

static void *launch_until_done(void *unused)
{
	while (!is_done) {
#pragma omp target
		;
	}
	return unused;
}

/* Each kernel watches the stale page, and may end between a copy's fault there and its signal. */
SCENARIO(copies_fault_as_kernels_end)
{
	int array[N] = {0}, *spare = omp_target_alloc(sizeof(int), 0);
	pthread_t launcher;
	pthread_create(&launcher, NULL, launch_until_done, NULL);
#pragma omp target data map(to : array)
	for (int round = 1; round <= 10000; round++) {
		array[0] = array[1] = round;
#pragma omp target data map(to : array [0:1])
		{
#pragma omp target update to(array [1:1])
			omp_target_memcpy(spare, omp_get_mapped_ptr(&array[1], 0), sizeof(int), 0,
					  0, 0, 0);
		}
	}
	is_done = true;
	pthread_join(launcher, NULL);
	array[0] = 0;
	omp_target_memcpy(array, spare, sizeof(int), 0, 0, omp_get_initial_device(), 0);
	omp_target_free(spare, 0);
	return array[0] == array[1];
}

SCENARIO(program_forks)
{
	int status;
	bool is_filled = fill_on_device();
	if (!fork())
		exit(!fill_on_device());
	return is_filled && wait(&status) > 0 && !status;
}

static _Atomic int own_faults;

static void count_fault(int number)
{
	own_faults += number != 0;
}

static void *set_handlers_until_done(void *unused)
{
	while (!is_done) {
		signal(SIGSEGV, count_fault);
		signal(SIGTRAP, count_fault);
		signal(SIGURG, count_fault);
		usleep(100);
	}
	return unused;
}

SCENARIO(program_sets_handlers_while_kernels_run)
{
	pthread_t setter;
	bool is_filled = fill_on_device();
	pthread_create(&setter, NULL, set_handlers_until_done, NULL);
	for (int round = 0; round < 20; round++)
		is_filled &= fill_on_device();
	is_done = true;
	pthread_join(setter, NULL);
	signal(SIGTRAP, count_fault);
	raise(SIGTRAP);
	return is_filled && own_faults == 1;
}

SCENARIO(workers_inherit_blocked_signals)
{
	int array[N];
	sigset_t all, before, seen;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
#pragma omp parallel num_threads(4)
	own_faults = 0;
	pthread_sigmask(SIG_SETMASK, &before, &seen);
#pragma omp target parallel for num_threads(4) map(from : array)
	for (int i = 0; i < N; i++)
		array[i] = i;
	return array[N - 1] == N - 1 && sigismember(&seen, SIGSEGV);
}

static void *touch_until_done(void *block)
{
	while (!is_done)
		((volatile int *)block)[N - 1]++;
	return NULL;
}

/* expect: error device-pointer-on-host - "host code touched" */
SCENARIO(host_thread_touches_device_memory)
{
	int *block = omp_target_alloc(N * sizeof(int), 0);
	pthread_t toucher;
	pthread_create(&toucher, NULL, touch_until_done, fixed ? ints(N, 0) : block);
	for (int round = 0; round < 300; round++) {
#pragma omp target is_device_ptr(block)
		block[round] = round;
	}
	is_done = true;
	pthread_join(toucher, NULL);
	omp_target_free(block, 0);
	return true;
}

static void *read_until_done(void *block)
{
	for (bool is_last = false; !is_last; usleep(100)) {
		is_last = is_done;
		(void)((volatile int *)block)[N - 1];
	}
	return NULL;
}

/* expect: error device-pointer-on-host - "host code touched" */
SCENARIO(kernel_is_not_blamed_for_a_host_threads_read)
{
	int *block = omp_target_alloc(N * sizeof(int), 0);
	pthread_t reader;
	pthread_create(&reader, NULL, read_until_done, fixed ? ints(N, 0) : block);
#pragma omp target is_device_ptr(block)
	block[0] = usleep(50000);
	is_done = true;
	pthread_join(reader, NULL);
	omp_target_free(block, 0);
	return true;
}

SCENARIO(program_closes_all_descriptors)
{
	int array[N] = {0}, opened = 0;
#pragma omp target data map(tofrom : array)
	for (int round = 0; round < 3; round++) {
#pragma omp target
		array[round] = 1;
		closefrom(3);
		opened += dup(0);
	}
	return opened == 9 && array[2] == 1;
}

/* The rest are run one by one, by test_data_layer.py. */

bool sends_secret(void)
{
	static long values[BIG];
	for (int step = 0; step < 3; step++) {
		values[BIG / 2] = 0x1122334455667788 + step / 2;
#pragma omp target map(to : values)
		(void)values[0];
	}
	return true;
}

bool follows_unwritten_pointer(void)
{
	int *pointers[2];
#pragma omp target map(alloc : pointers)
	*pointers[1] = 1;
	return true;
}

bool overruns_every_step(void)
{
	int *array = ints(N, 0);
#pragma omp target data map(tofrom : array [0:N - 1])
	for (int step = 0; step < 20; step++) {
#pragma omp target
		array[N - 1] = step;
	}
	return true;
}
