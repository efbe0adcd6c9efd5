/* close_all loop|closefrom|close_range: closes every descriptor, then writes files of its own. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	FILES = 40,
	REGIONS = 20000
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
	else
		for (int fd = 3; fd < 1024; fd++)
			close(fd);
}

int main(int argc, char **argv)
{
	int own = dup(STDOUT_FILENO);

	offload(1);
	close_all(argc > 1 ? argv[1] : "loop");
	if (write(own, "still open", 10) >= 0)
		return 1;
	/* Left to exit() to flush, which comes after LTTng has closed what it takes for its own. */
	for (int i = 0; i < FILES; i++) {
		char name[32];

		snprintf(name, sizeof(name), "own-%d", i);
		fputs("mine", fopen(name, "w"));
	}
	offload(REGIONS);
	return 0;
}
