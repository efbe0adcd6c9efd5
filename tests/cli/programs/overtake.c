/*
 * overtake LIBRARY: just as the runtime is about to load LTTng's provider for this thread, a second
 * thread opens the library, which registers, and calls its `sum`.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const char *library_path;
static int total;

static void *use_library(void *unused)
{
	int (*sum)(void) = (int (*)(void))dlsym(dlopen(library_path, RTLD_NOW), "sum");

	total = sum();
	return unused;
}

void *dlopen(const char *file, int mode)
{
	void *(*next)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");
	static int has_overtaken;
	pthread_t second;

	if (file && strstr(file, "lttng-provider") && !has_overtaken++) {
		pthread_create(&second, NULL, use_library, NULL);
		pthread_join(second, NULL);
		puts("overtook");
	}
	return next(file, mode);
}

int main(int argc, char **argv)
{
	void (*require)(long flags) =
		(void (*)(long))dlsym(RTLD_DEFAULT, "__tgt_register_requires");

	library_path = argv[argc - 1];
	require(1);
	return total != 6;
}
