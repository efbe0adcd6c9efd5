/*
 * <offtrace.h>: lets a C or C++ program tell offtrace about itself. There is nothing to link, and
 * on another OpenMP runtime nothing happens. Call these from host code.
 */
#ifndef OFFTRACE_H
#define OFFTRACE_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/*
 * Gives the array at `address` the name that reports use for it, before or after it is mapped. Any
 * address in the mapped section will do. The name is copied. With NULL the address has no name any
 * more: do that before the array is freed, if another could take its place.
 */
static __inline__ void offtrace_label(const void *address, const char *name)
{
	static void *found;
	static int has_looked;
	void (*set_label)(const void *, const char *);
	void *symbol;

	/* A weak reference would be fixed as null when a program is linked without -pie. */
	if (!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE)) {
		/* NULL is RTLD_DEFAULT, which has that name only with _GNU_SOURCE. */
		symbol = dlsym(NULL, "offtrace_set_label");
		if (!symbol)
			(void)dlerror();
		__atomic_store_n(&found, symbol, __ATOMIC_RELAXED);
		__atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
	}
	symbol = __atomic_load_n(&found, __ATOMIC_RELAXED);
	memcpy(&set_label, &symbol, sizeof(symbol));
	if (set_label)
		set_label(address, name);
}

#endif
