/* Opens a build of library.cpp. */
#ifndef OFFTRACE_TESTS_LIBRARY_H
#define OFFTRACE_TESTS_LIBRARY_H

#include <dlfcn.h>

#include "expect.h"

struct library {
	void *handle;
	const void *counter;
	int (*next_value)(int device); /* 6, 7, 8... on each device. */
	void (*add_version)(int *mapped);
	void (*enter)(int *host);
};

static inline struct library open_library(const char *path)
{
	void *handle = dlopen(path, RTLD_NOW);

	if (!handle)
		fprintf(stderr, "%s\n", dlerror());
	EXPECT(handle);

	const struct library library = {handle, dlsym(handle, "counter"),
					(int (*)(int))dlsym(handle, "next_value"),
					(void (*)(int *))dlsym(handle, "add_version"),
					(void (*)(int *))dlsym(handle, "enter")};

	return library;
}

#endif
