/* A cubin loaded on one GPU. */
#ifndef OFFTRACE_CUDA_MODULE_H
#define OFFTRACE_CUDA_MODULE_H

#include "cubin.h"
#include "device.h"

struct offtrace_module {
	struct offtrace_device *device;
	struct offtrace_image image;
	struct cubin *cubin;
	CUmodule handle;
	void *indirect_table;
	bool calls_host; /* Through the RPC server of LLVM's GPU C library, which nobody runs here.
			  */
	_Atomic(struct offtrace_kernel *) kernels; /* A list of all that were found. */
};

bool module_create(struct offtrace_device *device, const struct offtrace_image *image,
		   struct offtrace_module **created, struct offtrace_error *error);
bool module_load(struct offtrace_module *module, struct offtrace_error *error);
bool module_find_global(struct offtrace_module *module, const struct offtrace_symbol *symbol,
			void **address, size_t *size, struct offtrace_error *error);
bool module_start(struct offtrace_module *module, const struct offtrace_indirect *indirect,
		  size_t indirect_count, struct offtrace_error *error);
bool module_unload(struct offtrace_module *module, struct offtrace_error *error);

/* Both move as many bytes as the global has, up to `size`, and wait. */
bool module_read_global(struct offtrace_module *module, const char *name, void *bytes, size_t size,
			struct offtrace_error *error);
bool module_write_global(struct offtrace_module *module, const char *name, const void *bytes,
			 size_t size, struct offtrace_error *error);

/* The outcome of the driver's search for a symbol, where its absence is no failed call. */
bool module_check_lookup(CUresult result, const char *call, struct offtrace_error *error);

#endif
