/* A plugin from outside, for any image of the host's machine. It finds no device, and says why. */
#include <elf.h>
#include <string.h>

#include "plugins/offtrace-plugin.h"

#ifndef VERSION_OFFERED
#define VERSION_OFFERED OFFTRACE_PLUGIN_VERSION
#endif

static uint32_t count_devices(struct offtrace_error *error)
{
	strncpy(error->message, "the card is unplugged", sizeof(error->message) - 1);
	return 0;
}

/* With no device, nothing else is called. */
#define NEVER ((void *)count_devices)

static const struct offtrace_device_ops ops = {.allocate = NEVER,
					       .release = NEVER,
					       .copy_to_device = NEVER,
					       .copy_from_device = NEVER,
					       .launch = NEVER};

const struct offtrace_plugin offtrace_plugin = {
	.version = VERSION_OFFERED,
	.size = sizeof(struct offtrace_plugin),
	.name = "foreign",
	.elf_machine = EM_X86_64,
	.ops = &ops,
	.count_devices = count_devices,
	.describe_device = NEVER,
	.rate_image = NEVER,
	.open_device = NEVER,
	.create_module = NEVER,
	.load_image = NEVER,
	.find_global = NEVER,
	.find_kernel = NEVER,
#ifndef INCOMPLETE
	.unload_image = NEVER,
#endif
};
