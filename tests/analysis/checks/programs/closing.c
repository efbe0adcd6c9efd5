/* With -DLIB, a library whose kernel blocks. The program closes it, or exits, meanwhile or after.
 */
#include <unistd.h>

#ifdef LIB
void *work(void *pipes)
{
	const int tell = ((int *)pipes)[1], wait = ((int *)pipes)[2];

#pragma omp target /* KERNEL */
	{
		char byte = 0;

		write(tell, &byte, 1);
		read(wait, &byte, 1);
	}
	return NULL;
}
#else
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

int main(int argc, char **argv)
{
	static int pipes[4];
	void *library = dlopen(argv[1], RTLD_NOW);
	void *(*work)(void *) = dlsym(library, "work");
	pthread_t thread;
	char byte = 0;

#pragma omp target
	;
	pipe(pipes);
	pipe(pipes + 2);
	pthread_create(&thread, NULL, work, pipes);
	read(pipes[0], &byte, 1);
	if (!strcmp(argv[2], "exit"))
		return 0;
	if (!strcmp(argv[2], "early"))
		dlclose(library);
	write(pipes[3], &byte, 1);
	pthread_join(thread, NULL);
	dlclose(library);
	if (!strcmp(argv[2], "stale"))
		work(pipes);
	return 0;
}
#endif
