/* The devices that the program can number, and each one's first use. */
#ifndef OFFTRACE_DEVICE_H
#define OFFTRACE_DEVICE_H

#include "plugins/offtrace-plugin.h"
#include "src/runtime/registry.h"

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
	struct table *table;
	struct block_cache *cache;

	/* While this equals registry_epoch, it is open and nothing is pending on it. */
	atomic_uint ready_epoch;
	_Atomic enum once_state state;
	uint32_t holder; /* The thread that is opening it. */
};

/* The host's number is this count. Asks the plugins if a new library has registered. */
int32_t devices_count(void);

/* NULL unless a device has this number already. Takes no lock. */
struct device *device_by_number(int64_t number);

/* NULL if none of the library's images fits. With the registry's lock held. */
const struct image *device_best_image(const struct device *device, const struct library *library);

/* Adds why no device fits the library, or any library if it is NULL. */
struct text;
void devices_explain_refusals(struct text *text, const struct library *library);

/* With the registry's lock held. */
void devices_dump(void);

#endif
