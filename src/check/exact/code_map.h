/*
 * Tells the engine's output where each object is loaded, since memcheck gives only addresses. Not
 * under the layers' lock.
 */
#ifndef OFFTRACE_CHECK_CODE_MAP_H
#define OFFTRACE_CHECK_CODE_MAP_H

#include "src/check/base/range.h"

/* Announces them all, if any has been loaded since the last call. */
void code_map_update(void);

/* The same, and the image of the host device that holds this kernel's code. */
void code_map_add_image(const void *code, uint32_t kernel, int32_t device);

/* When one is unloaded, and in a child, which has an output of its own. Under the lock. */
void code_map_forget_images(void);

#endif
