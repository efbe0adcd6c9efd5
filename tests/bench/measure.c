/*
 * measure COMMAND...
 * Runs the command with its output discarded, and prints its nanoseconds and its peak resident
 * bytes. Python cannot: a child's peak starts from its parent's, and the clock would include the
 * recorder.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct timespec start, end;
	struct rusage usage;
	int status;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: measure COMMAND...");
	clock_gettime(CLOCK_MONOTONIC, &start);

	pid_t child = fork();

	if (child == 0) {
		if (freopen("/dev/null", "w", stdout))
			execvp(argv[1], argv + 1);
		err(EXIT_FAILURE, "cannot run %s", argv[1]);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		err(EXIT_FAILURE, "cannot run %s", argv[1]);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld %ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec,
	       usage.ru_maxrss * 1024);
	return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
