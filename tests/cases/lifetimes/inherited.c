/* A forked child exits with its parent's mapping, and another leaves by _exit with its own.
 * clang: 19
 */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void)
{
	static int shared[64], own[64];
#pragma omp target enter data map(to : shared)
	if (fork() == 0) {
#pragma omp target update from(shared)
		exit(0);
	}
	wait(NULL);
	if (fork() == 0) {
#pragma omp target enter data map(to : own)
		_exit(0);
	}
	wait(NULL);
#pragma omp target exit data map(delete : shared)
	return 0;
}
