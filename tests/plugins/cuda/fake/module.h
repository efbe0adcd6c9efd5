/* A loaded cubin, as the fake's launches see it. */
#ifndef OFFTRACE_FAKE_MODULE_H
#define OFFTRACE_FAKE_MODULE_H

#include "fake.h"

/* A function or a variable of a module. */
struct CUfunc_st {
	CUmodule module;
	char *name;
	CUdeviceptr address; /* 0 for a function. */
	size_t size;	     /* Of a variable, or of a function's parameters. */
	unsigned shared_limit;
};

struct CUmod_st {
	CUmodule next;
	CUcontext context; /* NULL once it is unloaded. */
	size_t count;
	struct CUfunc_st symbols[];
};

/* The variable's bytes, or NULL. */
const void *fake_module_variable(CUmodule module, const char *name, size_t *size);
/*
 * The fake relocates nothing, but gives each variable that holds the address of a function its
 * own address as its value. This is the name of that variable.
 */
const char *fake_module_name_at(CUmodule module, CUdeviceptr address);
CUresult fake_module_load(CUmodule *loaded, const void *image);

#endif
