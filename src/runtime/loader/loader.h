/* A library's arrival and departure, and its images' on each device. */
#ifndef OFFTRACE_RUNTIME_LOADER_LOADER_H
#define OFFTRACE_RUNTIME_LOADER_LOADER_H

#include "src/runtime/mapping/global_mappings.h"

/* Takes over a library that the ABI layer has described. */
void library_register(struct library *library);

/* Exit and dlclose look the same here, and destructors may still offload: it is only marked. */
void library_unregister(const void *descriptor);

/*
 * With the registry's lock held: drops each unregistered library that has left memory, or whose
 * place `newcomer` has taken. `newcomer` may be NULL. Returns whether another may yet leave.
 */
bool libraries_sweep(const struct library *newcomer);

/* Opens the device and initialises each image that is pending on it. Failure is fatal. */
void modules_catch_up(struct device *device);

/* Returns once the module is ready, whichever thread made it so. The caller is a visitor. */
void image_once(struct module *module);

/* Runs the destructors on each device where the library is ready. The images stay loaded. */
void modules_destruct(struct library *library);

/* With the registry's lock held: unmaps the globals of a library that is gone. */
void modules_retire(struct library *library);

/* Unloads the retired images that nobody visits. Calls the loader. */
void modules_unload_retired(void);

/* With the registry's lock held. */
void libraries_dump(void);
void modules_dump(void);
void modules_after_fork(void);

#endif
