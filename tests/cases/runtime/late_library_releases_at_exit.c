/* A library that is opened after LTTng, and never closed, releases its data in an ELF destructor.
 * The loader would stop the recording first, and the data would look leaked.
 * library: dlopen
 * clang: 14 19
 */
#ifdef LIB
static int table[64];

void work(void)
{
#pragma omp target enter data map(to : table)
}

__attribute__((destructor)) static void finish(void)
{
#pragma omp target exit data map(delete : table)
#pragma omp target
	;
}
#else
#include <dlfcn.h>
int main(int argc, char **argv)
{
#pragma omp target
	;
	void (*work)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "work");
	work();
	return 0;
}
#endif
