/*
 * The constructors and destructors of an image from clang 18 or later. The device's linker builds
 * no .init_array, so the host collects the functions, sorts them and has a kernel of the image call
 * them.
 */
#ifndef OFFTRACE_CUDA_CONSTRUCTORS_H
#define OFFTRACE_CUDA_CONSTRUCTORS_H

#include "plugins/offtrace-plugin.h"

bool constructors_run(struct offtrace_module *module, struct offtrace_error *error);
bool destructors_run(struct offtrace_module *module, struct offtrace_error *error);

#endif
