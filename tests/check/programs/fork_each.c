/*
 * Takes the place of a program of scenarios' main, when both are built with -Dmain=run_scenario. It
 * forks for each scenario, so that Valgrind starts and translates the runtime only once.
 */
#undef main
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int run_scenario(int argc, char **argv);

static void warm_up(void)
{
	int array[2048] = {0};
#pragma omp target data map(tofrom : array)
#pragma omp target
	array[0] = 1;
}

/* The first argument is "fixed" or empty. It prints each scenario's name and status. */
int main(int argc, char **argv)
{
	warm_up();
	for (int index = 2; index < argc; index++) {
		char *arguments[] = {argv[0], argv[index], argv[1]};
		int status;

		if (!fork())
			exit(run_scenario(*argv[1] ? 3 : 2, arguments));
		wait(&status);
		printf("%s %d\n", argv[index], status);
		fflush(stdout);
	}
}
