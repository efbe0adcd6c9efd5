/* The device plugins of the runtime's own folder and of OFFTRACE_PLUGIN_PATH. */
#ifndef OFFTRACE_RUNTIME_REGISTRY_PLUGINS_H
#define OFFTRACE_RUNTIME_REGISTRY_PLUGINS_H

#include "plugins/offtrace-plugin.h"
#include "src/runtime/registry/registry.h"

struct hardware_unit {
	bool is_described; /* If not, `info` is empty, `failure` says why, and no image fits. */
	struct offtrace_device_info info;
	struct offtrace_error failure;
	struct device *device; /* NULL until an image fits. Under the registry's lock. */
};

/* What a plugin found when it started its driver. */
struct hardware {
	uint32_t count;
	struct offtrace_error reason; /* For a count of 0. */
	struct hardware_unit units[];
};

/* Plugins are never unloaded. */
struct plugin {
	const char *path;
	const char *refusal;		   /* NULL if it is in use. */
	struct offtrace_plugin table;	   /* Zero where an older plugin's is shorter. */
	struct hardware *_Atomic hardware; /* NULL until it is asked. */
	struct plugin *_Atomic next;
};

/* Calls the loader. Threads may call it together. */
void plugins_load(void);

/* The next after `plugin`, or the first, that runs this ELF machine. Takes no lock. */
struct plugin *plugins_next_for(const struct plugin *plugin, uint16_t machine);

/* Starts its driver, which may call the loader. Threads may call it together. */
void plugin_probe(struct plugin *plugin);

/* Why no device can run it whatever the hardware, as a static string, or NULL. */
const char *image_refusal(const struct image *image);

void plugins_dump(void);
void plugins_after_fork(void);

#endif
