#include "src/runtime/shadow/null_device.h"

#include <stdio.h>
#include <string.h>

#include "src/runtime/shadow/real_runtime.h"

#define ALL_REQUIREMENTS \
	(OFFTRACE_REQUIRES_REVERSE_OFFLOAD | OFFTRACE_REQUIRES_UNIFIED_ADDRESS | \
	 OFFTRACE_REQUIRES_UNIFIED_SHARED_MEMORY | OFFTRACE_REQUIRES_DYNAMIC_ALLOCATORS)

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char *_Atomic types[MAX_DEVICES];
static struct offtrace_device_info infos[MAX_DEVICES];
/* Every handle and symbol, as these must not be NULL. */
static uint64_t nothing;

static bool open_device(uint32_t index, const struct offtrace_settings *settings,
			struct offtrace_device **device, struct offtrace_error *error)
{
	*device = (void *)&nothing;
	return true;
}

static bool create_module(struct offtrace_device *device, const struct offtrace_image *image,
			  struct offtrace_module **module, struct offtrace_error *error)
{
	*module = (void *)&nothing;
	return true;
}

static bool leave_module(struct offtrace_module *module, struct offtrace_error *error)
{
	return true;
}

static bool find_global(struct offtrace_module *module, const struct offtrace_symbol *symbol,
			void **address, size_t *size, struct offtrace_error *error)
{
	*address = &nothing;
	*size = symbol->size ?: SIZE_MAX;
	return true;
}

static bool find_kernel(struct offtrace_module *module, const struct offtrace_symbol *symbol,
			struct offtrace_kernel **kernel, struct offtrace_error *error)
{
	*kernel = (void *)&nothing;
	return true;
}

static bool release(struct offtrace_device *device, enum offtrace_memory_kind kind, void *block,
		    struct offtrace_error *error)
{
	return true;
}

static bool copy(struct offtrace_device *device, struct offtrace_queue *queue, void *to,
		 const void *from, size_t size, struct offtrace_error *error)
{
	return true;
}

static bool launch_nothing(struct offtrace_device *device, struct offtrace_queue *queue,
			   struct offtrace_launch *launch, struct offtrace_error *error)
{
	return true;
}

/* No callback says which image the runtime has chosen. */
static uint32_t rate_image(uint32_t index, const struct offtrace_image *bytes,
			   struct offtrace_error *error)
{
	struct device_image image;

	device_image_parse(&image, bytes->bytes, bytes->size);
	if (device_by_number(index)->plugin->is_host != (image.machine == EM_X86_64))
		return 0;
	return strcmp(image.architecture, infos[index].architecture) ? 1 : 2;
}

static const struct offtrace_device_ops ops = {.release = release,
					       .copy_to_device = copy,
					       .copy_from_device = copy,
					       .launch = launch_nothing};

#define NULL_PLUGIN(on_host) \
	{ \
		.name = "observed", .is_host = (on_host), .ops = &ops, .rate_image = rate_image, \
		.open_device = open_device, .create_module = create_module, \
		.load_image = leave_module, .find_global = find_global, \
		.find_kernel = find_kernel, .unload_image = leave_module \
	}

static const struct offtrace_plugin plugins[] = {NULL_PLUGIN(false), NULL_PLUGIN(true)};

void null_devices_describe(int number, const char *type)
{
	if ((unsigned)number < MAX_DEVICES)
		types[number] = must_copy_string(type ?: "");
}

bool null_device_is_described(int32_t number)
{
	return load_relaxed(&types[number]);
}

static bool has_only_host_images(void)
{
	for (const struct library *library = registry_libraries(); library;
	     library = library->next) {
		for (size_t i = 0; i < library->image_count; i++) {
			if (library->images[i].content.machine != EM_X86_64)
				return false;
		}
	}
	return true;
}

/* LLVM calls its host device generic-64bit, or leaves it unknown. */
static void add_device(uint32_t number)
{
	const char *type = types[number] ?: "unknown";
	const bool is_host =
		has_only_host_images() || !strcmp(type, "generic-64bit") || !strcmp(type, "x86_64");
	struct offtrace_device_info *info = &infos[number];

	snprintf(info->name, sizeof(info->name), "%s", is_host ? "host CPU" : type);
	snprintf(info->architecture, sizeof(info->architecture), "%s", is_host ? "x86_64" : type);
	info->provides = ALL_REQUIREMENTS;
	devices_add(&plugins[is_host], number, info);
}

void null_devices_reach(int64_t number)
{
	if (likely(device_by_number(number)))
		return;

	const int count = real_runtime_count_devices();

	registry_lock();
	for (int next = 0; next < count && next < MAX_DEVICES; next++) {
		if (!device_by_number(next))
			add_device((uint32_t)next);
	}
	registry_unlock();
}
