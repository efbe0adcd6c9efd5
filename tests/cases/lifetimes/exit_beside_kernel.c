/* The program exits while another thread's region holds a mapping.
 * clang: 19
 */
#include <pthread.h>
#include <unistd.h>
static int started[2];
static void *work(void *unused)
{
	int scratch[64] = {0}, pipe_end = started[1];
#pragma omp target map(tofrom : scratch)
	{
		scratch[0] = (int)write(pipe_end, "", 1);
		sleep(60);
	}
	return unused;
}
int main(void)
{
	pthread_t thread;
	char byte;
	return pipe(started) || pthread_create(&thread, NULL, work, NULL) ||
	       read(started[0], &byte, 1) != 1;
}
