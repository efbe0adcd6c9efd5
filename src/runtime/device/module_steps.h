/* A library's image on one device, from pending to unloaded. */
#ifndef OFFTRACE_RUNTIME_DEVICE_MODULE_STEPS_H
#define OFFTRACE_RUNTIME_DEVICE_MODULE_STEPS_H

#include "src/runtime/device/devices.h"

enum module_state {
	MODULE_PENDING,
	MODULE_LOADING,
	MODULE_BINDING, /* One thread is binding its globals and running its constructors. */
	MODULE_READY,
};

struct module {
	struct device *device;
	struct library *library;
	const struct image *image;	/* NULL if none of the library's fits the device. */
	struct offtrace_module *handle; /* The plugin's, or NULL with the reason below. */
	struct offtrace_error error;	/* Also set if the driver shut down before the load. */
	/* By entry, for kernels, constructors and destructors. NULL where the image lacks it. */
	struct offtrace_kernel **kernels;

	/* These change under the registry's lock. */
	_Atomic enum module_state state;
	uint32_t holder;   /* The thread that is initialising it. */
	uint32_t visitors; /* Threads that use it without the lock, and so keep it. */
	bool is_broken;	   /* It failed to load while its library or the driver was closing. */
	unsigned linked_epoch;
	atomic_bool is_destructed;
	struct module *next_retired;
};

/* The steps of image_once, all without the registry's lock. False if the module is broken. */
bool module_load(struct module *module);
void module_find_kernels(struct module *module);
void module_construct(struct module *module);

/* `step` completes "cannot ... the image". */
__attribute__((cold, noreturn)) void module_fail(const struct module *module, const char *step,
						 const struct offtrace_error *error);

/* For a lookup that failed: an event if the symbol is absent, fatal if the driver failed. */
void module_note_missing(const struct module *module, const struct entry *entry,
			 const struct offtrace_error *error);

/* Runs the destructors of a module that is ready, unless they have run. */
void module_destruct(struct module *module);

#endif
