/*
 * take_descriptors WAY: offloads, closes or reuses descriptors in that way, and then writes files
 * of its own before and after more regions and a fork.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	LIMIT = 1024,
	FEW = 40,
	REGIONS = 2000
};

static void offload(int regions)
{
	for (int i = 0; i < regions; i++) {
#pragma omp target map(tofrom : regions)
		regions += 0;
	}
}

static void close_all(const char *way)
{
	if (!strcmp(way, "closefrom"))
		closefrom(3);
	else if (!strcmp(way, "close_range"))
		close_range(3, ~0U, 0);
	else if (!strcmp(way, "system_call"))
		syscall(SYS_close_range, 3, ~0U, 0);
	else if (!strcmp(way, "loop"))
		for (int fd = 3; fd < LIMIT; fd++)
			close(fd);
}

static int count_free_descriptors(void)
{
	int count = 0;

	while (dup(STDIN_FILENO) >= 0)
		count++;
	printf("%d of %d\n", count, getdtablesize());
	closefrom(3);
	return 0;
}

/* With `number` 0, the file gets the lowest that is free. */
static FILE *open_own(int index, int number)
{
	char name[32];

	snprintf(name, sizeof(name), "own-%d", index);

	int fd = creat(name, 0666);

	if (number && fd != number) {
		dup2(fd, number);
		close(fd);
		fd = number;
	}
	return write(fd, "before ", 7) == 7 ? fdopen(fd, "w") : NULL;
}

static int fork_and_offload(void)
{
	int status = -1;

	if (fork() == 0) {
		offload(1);
		_exit(0);
	}
	wait(&status);
	return status;
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "loop";
	const int names_numbers = strstr(way, "dup2") != NULL;
	const int files = strcmp(way, "all_dup2") ? FEW : LIMIT - 8;
	FILE *own[LIMIT];

	offload(1);
	if (!strcmp(way, "count"))
		return count_free_descriptors();
	close_all(way);
	for (int i = 0; i < files; i++) {
		own[i] = open_own(i, !names_numbers ? 0 : files == FEW ? 3 + i : LIMIT - 1 - i);
		if (!own[i])
			return 1;
	}
	offload(REGIONS);
	/* For a flight recorder to talk to the process. */
	usleep(300000);
	if (fork_and_offload())
		return 2;
	/* Left to exit() to flush, which comes after LTTng has closed what it takes for its own. */
	for (int i = 0; i < files; i++)
		fputs("after", own[i]);
	return 0;
}
