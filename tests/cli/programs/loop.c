/*
 * loop REGIONS [ENDING [THREADS]]: runs that many regions on each thread, each mapping one new
 * array, while `lasting` stays mapped. 0 regions means until the file `stop` exists.
 *
 * The file `progress` counts the finished regions of each thread, and outlives a SIGKILL.
 * ENDING: exit, segv, abort, wait (for `stop`, outside any region), hang (inside one), or torn
 * (die inside an event, once a ring buffer is half full).
 */
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	MOST_THREADS = 8,
	PAGE = 4096
};

static long regions;
static double lasting[64];

static int told_to_stop(void)
{
	return access("stop", F_OK) == 0;
}

static void *work(void *counter)
{
	volatile long *finished = counter;

	for (long i = 0; regions ? i < regions : i % 1024 || !told_to_stop(); i++) {
		long step[4] = {i};

#pragma omp target map(tofrom : step)
		step[1] = omp_is_initial_device() ? -1 : step[0];
		if (step[1] != i)
			exit(99);
		*finished = i + 1;
	}
	return NULL;
}

static long *map_progress(void)
{
	size_t size = MOST_THREADS * sizeof(long);
	int fd = open("progress", O_RDWR | O_CREAT, 0666);

	if (fd < 0 || ftruncate(fd, size))
		return calloc(1, size);
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

/* A ring's counters are at the two ends of its file, and only events between them. */
static void protect_middle_of_rings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];
	char *begin;
	char *end;

	while (fgets(line, sizeof(line), maps))
		if (strstr(line, "/steps_") &&
		    sscanf(line, "%p-%p", (void **)&begin, (void **)&end) == 2)
			mprotect(begin + ((end - begin) / 2 & -PAGE), PAGE, PROT_READ);
	fclose(maps);
}

static void end(const char *ending)
{
	if (!strcmp(ending, "segv"))
		raise(SIGSEGV);
	if (!strcmp(ending, "abort"))
		abort();
	while (!strcmp(ending, "wait") && !told_to_stop())
		usleep(10000);
	if (!strcmp(ending, "hang")) {
#pragma omp target
		{
			close(creat("hanging", 0666));
			for (;;)
				pause();
		}
	}
}

int main(int argc, char **argv)
{
	int threads = argc > 3 ? atoi(argv[3]) : 1;
	long *progress = map_progress();
	pthread_t others[MOST_THREADS];

	regions = atol(argv[1]);
	if (argc > 2 && !strcmp(argv[2], "torn"))
		protect_middle_of_rings();
#pragma omp target enter data map(to : lasting)
	for (int i = 1; i < threads; i++)
		pthread_create(&others[i], NULL, work, &progress[i]);
	work(&progress[0]);
	for (int i = 1; i < threads; i++)
		pthread_join(others[i], NULL);
	end(argc > 2 ? argv[2] : "exit");
#pragma omp target exit data map(delete : lasting)
	puts("done");
	return 0;
}
