#include "src/runtime/observers/data_checks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "src/binary/entry_table.h"
#include "src/runtime/base/array_labels.h"
#include "src/runtime/base/hidden_descriptors.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/check_interface.h"
#include "src/runtime/device/module_steps.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/observers/current.h"

static const struct check_module *_Atomic module;

const char *data_checks_load(void)
{
	const struct check_module *found =
		loaded_object_open_module("check-data.so", "offtrace_check");

	if (!found)
		return must_format("%s", dlerror());
	module = found;
	return NULL;
}

static void find_object(const void *address, uintptr_t *begin, uintptr_t *end)
{
	const struct loaded_object object = loaded_object_at(address);

	*begin = object.begin;
	*end = object.end;
	free(object.path);
	free(object.loader_name);
}

static bool read_item(size_t index, uint32_t *type, uintptr_t *base)
{
	if (!current() || index >= current()->item_count)
		return false;

	const struct item *item = &current()->items[index];

	*type = item->type;
	/* Flang leaves the rest of a short literal's word as it finds it. */
	*base = item->size && item->size < sizeof(*base) ? 0 : item->base;
	return true;
}

static uint32_t variable_of_item(size_t index)
{
	return site_of_variable(current()->items[index].name)->id;
}

static uint32_t site_of_caller(const void *caller)
{
	return site_of_origin((struct origin){.caller = caller})->id;
}

static uint32_t site_in_kernel(const void *code, uint32_t kernel, int32_t device)
{
	const struct entry *entry = registry_entry_by_id(kernel);
	const struct module *loaded = entry ? entry->library->modules[device] : NULL;

	return loaded && loaded->image
		       ? site_in_image(code, &entry->library->object, loaded->image->place)->id
		       : 0;
}

static struct code_home find_code(const void *code, uint32_t kernel, int32_t device)
{
	const struct entry *entry = kernel ? registry_entry_by_id(kernel) : NULL;
	const struct module *loaded = entry ? entry->library->modules[device] : NULL;
	const struct loaded_object object = loaded_object_at(code);
	const struct loaded_object *file =
		loaded && loaded->image ? &entry->library->object : &object;
	struct code_home home = {object.begin,
				 object.end,
				 object.bias,
				 file == &object ? 0 : loaded->image->place,
				 must_copy_string(file->path),
				 ""};

	memcpy(home.build, file->build, sizeof(home.build));
	free(object.path);
	free(object.loader_name);
	return home;
}

static struct offtrace_image image_by_id(uint32_t id)
{
	const struct device_image *content = &registry_image_by_id(id)->content;

	return (struct offtrace_image){content->bytes, content->size};
}

static uintptr_t find_symbol(const struct module *loaded, const char *name)
{
	struct offtrace_error error = {0};
	void *address;
	size_t size;

	return loaded->device->plugin->find_global(loaded->handle,
						   &(struct offtrace_symbol){.name = name},
						   &address, &size, &error)
		       ? (uintptr_t)address
		       : 0;
}

static bool is_from_flang(const struct module *loaded, const struct entry *kernel)
{
	char *name = must_format("%s" ENVIRONMENT_SUFFIX, kernel->name);
	const bool has_environment = find_symbol(loaded, name);

	free(name);
	return has_environment;
}

static struct kernel_code find_kernel_code(uint32_t kernel, int32_t device,
					   const struct offtrace_launch *launch)
{
	const struct entry *entry = registry_entry_by_id(kernel);
	const struct module *loaded = entry ? entry->library->modules[device] : NULL;
	const uintptr_t code = loaded && loaded->image ? find_symbol(loaded, entry->name) : 0;
	const struct loaded_object object = loaded_object_peek((const void *)code);

	if (!code)
		return (struct kernel_code){0};
	return (struct kernel_code){code,
				    object.begin,
				    object.end,
				    object.bias,
				    image_by_id(loaded->image->id),
				    launch->has_last_environment && !is_from_flang(loaded, entry)};
}

static void wrap(struct device *device)
{
	device->ops = module->wrap_device(device->number, device->plugin, &device->handle);
}

void data_checks_start(void)
{
	static const struct check_runtime runtime = {emit,
						     must_allocate,
						     must_resize,
						     lock_acquire_contended,
						     requires_unified_memory,
						     libomp_is_in_team,
						     find_object,
						     read_item,
						     variable_of_item,
						     site_of_caller,
						     site_in_kernel,
						     image_by_id,
						     descriptors_hide_or_close,
						     descriptors_close_hidden,
						     find_code,
						     find_kernel_code,
						     array_labels_forget};

	if (!module)
		return;
	module->start(&runtime);
	emit_add_observer(module->observe);
	devices_set_wrapper(wrap);
}

bool data_checks_find_freed(uintptr_t address, struct event_bad_address *fault)
{
	return module && module->find_freed(address, fault);
}

void data_checks_expose(int32_t device, uintptr_t address)
{
	if (module)
		module->expose(device, address);
}

bool data_checks_follow_block(const void *address)
{
	return module && module->follow_block((uintptr_t)address);
}

void data_checks_at_fork(enum fork_stage stage)
{
	if (module)
		module->at_fork(stage);
}
