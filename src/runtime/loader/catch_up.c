/* Brings a device up to date with the libraries that have come and gone. */
#include "src/runtime/base/thread.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/registry/symbol_events.h"

/* On failure the module has an image but no handle, and module_load says so without the lock. */
static struct module *module_new(struct library *library, struct device *device)
{
	struct module *module = must_allocate(1, sizeof(*module));

	module->device = device;
	module->library = library;
	module->image = device_best_image(device, library);
	module->kernels = must_allocate(library->entry_count, sizeof(struct offtrace_kernel *));
	module->state = module->image ? MODULE_PENDING : MODULE_READY;
	if (module->image) {
		const struct offtrace_image bytes = {module->image->content.bytes,
						     module->image->content.size};

		symbol_events_of_image(module->image);
		if (!device->plugin->create_module(device->plugin_handle, &bytes, &module->handle,
						   &module->error))
			module->handle = NULL;
	}
	library->module_count++;
	return module;
}

/* Gives a module that is not ready, with the caller as its visitor, or NULL. */
static struct module *visit_pending(struct library *library, struct device *device)
{
	for (; library; library = library->next) {
		if (!library->modules[device->number])
			library->modules[device->number] = module_new(library, device);

		struct module *module = library->modules[device->number];

		if (module->state != MODULE_READY) {
			module->visitors++;
			return module;
		}
	}
	return NULL;
}

static void initialise_pending(struct device *device)
{
	struct library *from = NULL;
	struct module *module;
	bool is_any_closing;

	registry_lock();
	for (;;) {
		is_any_closing = libraries_sweep(NULL);
		if (!from || from->state == LIBRARY_GONE)
			from = registry_libraries();
		if (!(module = visit_pending(from, device)))
			break;
		registry_unlock();
		image_once(module);
		registry_lock();
		module->visitors--;
		from = module->library;
	}
	if (device->linked_epoch != registry_epoch)
		globals_link(device);
	device->linked_epoch = registry_epoch;
	/* A closing library has to be looked for again at each construct, until it is gone. */
	if (!is_any_closing)
		store_release(&device->ready_epoch, registry_epoch);
	registry_unlock();
}

void modules_catch_up(struct device *device)
{
	struct thread *thread = thread_self();

	requires_check_calls();
	device_open(device);
	/* A device constructor that calls the runtime must not wait for itself. */
	if (thread->is_in_image || device->state != ONCE_DONE)
		return;
	thread->is_in_image = true;
	initialise_pending(device);
	modules_unload_retired();
	thread->is_in_image = false;
}
