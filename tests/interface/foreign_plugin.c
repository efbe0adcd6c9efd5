/*
 * A plugin from outside, for any image of the host's machine. It finds no device, and says why.
 * With -DDEVICES=1 it has one, which runs nothing and prints the requirements that it is given.
 */
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "plugins/offtrace-plugin.h"

#ifndef DEVICES
#define DEVICES 0
#endif

#ifndef VERSION_OFFERED
#define VERSION_OFFERED OFFTRACE_PLUGIN_VERSION
#endif

static uint32_t count_devices(struct offtrace_error *error)
{
	strncpy(error->message, "the card is unplugged", sizeof(error->message) - 1);
	return DEVICES;
}

static void set_requirements(struct offtrace_device *device, uint32_t flags)
{
	(void)device;
	printf("requires %#x\n", flags);
}

static uint32_t succeed(void)
{
	return true;
}

static uint32_t fail(void)
{
	return false;
}

#define SUCCEED ((void *)succeed)
#define FAIL ((void *)fail)

static bool create_module(struct offtrace_device *device, const struct offtrace_image *image,
			  struct offtrace_module **module, struct offtrace_error *error)
{
	(void)device;
	(void)error;
	*module = (struct offtrace_module *)image->bytes;
	return true;
}

static const struct offtrace_device_ops ops = {.allocate = FAIL,
					       .release = FAIL,
					       .copy_to_device = FAIL,
					       .copy_from_device = FAIL,
					       .launch = FAIL};

const struct offtrace_plugin offtrace_plugin = {
	.version = VERSION_OFFERED,
	.size = sizeof(struct offtrace_plugin),
	.name = "foreign",
	.elf_machine = EM_X86_64,
	.ops = &ops,
	.count_devices = count_devices,
	.describe_device = SUCCEED,
	.rate_image = SUCCEED,
	.open_device = SUCCEED,
	.set_requirements = set_requirements,
	.create_module = create_module,
	.load_image = SUCCEED,
	.find_global = FAIL,
	.find_kernel = FAIL,
#ifndef INCOMPLETE
	.unload_image = SUCCEED,
#endif
};
