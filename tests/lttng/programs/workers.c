/*
 * workers COUNT SIGNAL REGIONS: forks busy workers, six at a time, and sends each the signal in
 * turn. Then it runs
 * that many regions itself. Prints the id and the finished regions of itself and of each worker.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	BUSY_AT_ONCE = 6
};

struct tally {
	pid_t pid;
	volatile long finished;
};

static void offload(struct tally *tally, long regions)
{
	for (long i = 0; i != regions; i++) {
		long step = i;

#pragma omp target map(tofrom : step)
		step++;
		tally->finished += step - i;
	}
}

int main(int argc, char **argv)
{
	const int count = argc > 3 ? atoi(argv[1]) : 0;
	struct tally *tallies = mmap(NULL, (count + 1) * sizeof(*tallies), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	tallies[0].pid = getpid();
	offload(&tallies[0], 1);
	for (int i = 1; i <= count; i++) {
		const pid_t pid = fork();

		if (pid == 0)
			offload(&tallies[i], -1);
		tallies[i].pid = pid;
		while (tallies[i].finished < 1000)
			usleep(100);
		if (i % BUSY_AT_ONCE)
			continue;
		for (int victim = i - BUSY_AT_ONCE + 1; victim <= i; victim++) {
			kill(tallies[victim].pid, atoi(argv[2]));
			waitpid(tallies[victim].pid, NULL, 0);
		}
	}
	offload(&tallies[0], count ? atol(argv[3]) : 0);
	for (int i = 0; i <= count; i++)
		printf("%d %ld\n", tallies[i].pid, tallies[i].finished);
	return 0;
}
