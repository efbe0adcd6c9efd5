/* Offloads at every stage of a process's life. Each stage prints a count that the device keeps. */
#include <stdlib.h>

#include "expect.h"

static int count;

static void stage(const char *name)
{
	int seen = -1;

#pragma omp target map(from : seen) map(present, alloc : count)
	seen = ++count;
	printf("%s %d\n", name, seen);
	fflush(stdout);
}

static void after_everything(int, void *)
{
	stage("last handler");
#pragma omp target exit data map(from : count)
	EXPECT(count == 7 && !present(&count));
}

/* Clang 19 and later register the program at priority 101. */
__attribute__((constructor(100))) static void before_registration()
{
	EXPECT(!present(&count) || omp_get_num_devices() == 0);
}

__attribute__((constructor(200))) static void constructor()
{
#pragma omp target enter data map(to : count)
	stage("constructor");
}

__attribute__((destructor)) static void destructor()
{
	stage("destructor");
	on_exit(after_everything, nullptr);
}

static struct Object {
	Object()
	{
		stage("object");
	}

	~Object()
	{
		stage("~object");
	}
} object;

int main()
{
	stage("main");
	return atexit([] { stage("handler"); });
}
