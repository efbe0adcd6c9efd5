#include <elf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "plugins/host/host.h"

#define DEVICE_COUNT 4

/* A host device has no state: what separates them is each one's own load of an image. */
struct offtrace_device {
	char unused;
};

bool host_fail(struct offtrace_error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	return false;
}

static uint32_t count_devices(struct offtrace_error *error)
{
	(void)error;
	return DEVICE_COUNT;
}

static bool describe_device(uint32_t index, struct offtrace_device_info *info,
			    struct offtrace_error *error)
{
	(void)error;
	*info = (struct offtrace_device_info){
		.name = "host device",
		.architecture = "x86_64",
		.provides = OFFTRACE_REQUIRES_UNIFIED_ADDRESS |
			    OFFTRACE_REQUIRES_UNIFIED_SHARED_MEMORY |
			    OFFTRACE_REQUIRES_DYNAMIC_ALLOCATORS,
	};
	snprintf(info->uid, sizeof(info->uid), "host-%u", index);
	return true;
}

static uint32_t rate_image(uint32_t index, const struct offtrace_image *image,
			   struct offtrace_error *error)
{
	(void)index;
	if (((const Elf64_Ehdr *)image->bytes)->e_type == ET_DYN)
		return 1;
	return host_fail(error, "the image is not a shared object");
}

static bool open_device(uint32_t index, const struct offtrace_settings *settings,
			struct offtrace_device **device, struct offtrace_error *error)
{
	static struct offtrace_device devices[DEVICE_COUNT];

	(void)settings;
	(void)error;
	*device = &devices[index];
	return true;
}

static bool copy(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
		 const void *from, size_t size, struct offtrace_error *error)
{
	(void)device;
	(void)queue;
	(void)error;
	memmove(to, from, size);
	return true;
}

static bool copy_between(struct offtrace_device *device, struct offtrace_queue *queue,
			 struct offtrace_device *to_device, void *to, const void *from, size_t size,
			 struct offtrace_error *error)
{
	(void)to_device;
	return copy(device, queue, to, from, size, error);
}

static bool is_accessible(struct offtrace_device *device, const void *host, size_t size)
{
	(void)device;
	(void)host;
	(void)size;
	return true;
}

static const struct offtrace_device_ops ops = {
	.allocate = host_allocate,
	.release = host_release,
	.copy_to_device = copy,
	.copy_from_device = copy,
	.launch = host_launch,
	.copy_between = copy_between,
};

const struct offtrace_plugin offtrace_plugin = {
	.version = OFFTRACE_PLUGIN_VERSION,
	.size = sizeof(struct offtrace_plugin),
	.name = "host",
	.elf_machine = EM_X86_64,
	.is_host = true,
	.loads_with_loader = true,
	.ops = &ops,
	.count_devices = count_devices,
	.describe_device = describe_device,
	.rate_image = rate_image,
	.open_device = open_device,
	.create_module = host_create_module,
	.load_image = host_load_image,
	.find_global = host_find_global,
	.find_kernel = host_find_kernel,
	.unload_image = host_unload_image,
	.is_accessible = is_accessible,
	.link_image = host_link_image,
};
