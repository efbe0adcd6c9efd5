/*
 * <offtrace.h>: lets a C or C++ program tell offtrace about itself. There is nothing to link, and
 * on another OpenMP runtime nothing happens. Call these from host code.
 */
#ifndef OFFTRACE_H
#define OFFTRACE_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct offtrace_lookup_ {
	void *symbol;
	int is_done;
};

/* A weak reference would be fixed as null when a program is linked without -pie. */
static __inline__ void offtrace_find_(struct offtrace_lookup_ *lookup, const char *name,
				      void *function)
{
	void *symbol;

	if (!__atomic_load_n(&lookup->is_done, __ATOMIC_ACQUIRE)) {
		/* NULL is RTLD_DEFAULT, which has that name only with _GNU_SOURCE. */
		symbol = dlsym(NULL, name);
		if (!symbol)
			(void)dlerror();
		__atomic_store_n(&lookup->symbol, symbol, __ATOMIC_RELAXED);
		__atomic_store_n(&lookup->is_done, 1, __ATOMIC_RELEASE);
	}
	symbol = __atomic_load_n(&lookup->symbol, __ATOMIC_RELAXED);
	memcpy(function, &symbol, sizeof(symbol));
}

static __inline__ void offtrace_phase_(const char *name)
{
	static struct offtrace_lookup_ lookup;
	void (*set_phase)(const char *, uint64_t);

	offtrace_find_(&lookup, "offtrace_set_phase", &set_phase);
	if (set_phase)
		set_phase(name, 0);
}

/* Begins a phase of the run, by which reports divide it. A thread's phases nest. */
static __inline__ void offtrace_phase_begin(const char *name)
{
	offtrace_phase_(name ? name : "");
}

/* Ends the calling thread's latest phase. */
static __inline__ void offtrace_phase_end(void)
{
	offtrace_phase_(NULL);
}

/*
 * Gives the array at `address` the name that reports use for it, before or after it is mapped. Any
 * address in the mapped section will do. The name is copied. With NULL the address has no name any
 * more: do that before the array is freed, if another could take its place.
 */
static __inline__ void offtrace_label(const void *address, const char *name)
{
	static struct offtrace_lookup_ lookup;
	void (*set_label)(const void *, const char *);

	offtrace_find_(&lookup, "offtrace_set_label", &set_label);
	if (set_label)
		set_label(address, name);
}

#endif
