/* The devices that the program can number, and each one's first use. */
#ifndef OFFTRACE_RUNTIME_DEVICE_DEVICES_H
#define OFFTRACE_RUNTIME_DEVICE_DEVICES_H

#include "plugins/offtrace-plugin.h"
#include "src/runtime/registry/registry.h"

enum once_state {
	ONCE_PENDING,
	ONCE_RUNNING,
	ONCE_DONE,
};

/* Devices are never freed. */
struct device {
	int32_t number;
	const struct offtrace_plugin *plugin;
	uint32_t index; /* Among the plugin's. */
	const struct offtrace_device_info *info;

	/* Set when it is opened. Memory and work go through `ops`, with `handle`. */
	const struct offtrace_device_ops *ops;
	struct offtrace_device *handle;
	struct offtrace_device *plugin_handle; /* The same, but never wrapped. */

	atomic_uint ready_epoch;
	unsigned linked_epoch; /* Under the registry's lock. */
	_Atomic enum once_state state;
	uint32_t holder; /* The thread that is opening it. */
};

/* Readies an error for a plugin's call, without the cost of zeroing its whole message. */
static inline struct offtrace_error *error_clear(struct offtrace_error *error)
{
	error->call = NULL;
	error->out_of_memory = error->shut_down = false;
	error->message[0] = '\0';
	return error;
}

/* The host's number is this count. Asks the plugins if a new library has registered. */
int32_t devices_count(void);

/* With the registry's lock held: gives the next number to a device. NULL if there are too many. */
struct device *devices_add(const struct offtrace_plugin *plugin, uint32_t index,
			   const struct offtrace_device_info *info);

extern struct device *_Atomic devices[MAX_DEVICES] __attribute__((visibility("hidden")));

/* NULL unless a device has this number already. Takes no lock. */
static inline struct device *device_by_number(int64_t number)
{
	return (uint64_t)number < MAX_DEVICES ? load_acquire(&devices[number]) : NULL;
}

/* Whether it is open, with no image pending and no closed library to forget. */
static inline bool device_is_ready(struct device *device)
{
	return load_acquire(&device->ready_epoch) == load_relaxed(&registry_epoch);
}

/* NULL if none of the library's images fits. With the registry's lock held. */
const struct image *device_best_image(const struct device *device, const struct library *library);

/* Adds why no device fits the library, or any library if it is NULL. */
struct text;
void devices_explain_refusals(struct text *text, const struct library *library);

/* With the registry's lock held. */
void devices_dump(void);

/* Opens it if need be, or waits for the thread that does. Failure is fatal. */
void device_open(struct device *device);

/* Before any device is opened: `wrap` may replace the `ops` and `handle` of each as it opens. */
void devices_set_wrapper(void (*wrap)(struct device *device));

void devices_after_fork(void);

#endif
