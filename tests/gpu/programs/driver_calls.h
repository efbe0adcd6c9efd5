/* Calls to the CUDA driver from a program that must also start on a machine without one. */
#ifndef OFFTRACE_GPU_DRIVER_CALLS_H
#define OFFTRACE_GPU_DRIVER_CALLS_H

#include <cuda.h>
#include <dlfcn.h>

#define DRIVER_SYMBOL(text) dlsym(dlopen("libcuda.so.1", RTLD_NOW), text)
#define TEXT_OF(name) #name
#define DRIVER_FUNCTION(name) ((__typeof__(name) *)DRIVER_SYMBOL(TEXT_OF(name)))

#endif
