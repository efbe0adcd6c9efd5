/* The modules of all libraries and devices: which are pending, and which can go. */
#include <stdlib.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/thread.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/registry/symbol_events.h"

static struct module *retired;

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

	registry_lock();
	for (;;) {
		libraries_sweep(NULL);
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
	/* A closing library has to be looked for again at each construct, until it is gone. */
	if (!libraries_any_closing())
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

static void release_images(struct library *library)
{
	for (size_t i = 0; !library->module_count && i < library->image_count; i++) {
		free(library->images[i].copy);
		library->images[i].copy = NULL;
	}
}

void modules_retire(struct library *library)
{
	for (size_t number = 0; number < MAX_DEVICES; number++) {
		struct module *module = atomic_exchange(&library->modules[number], NULL);

		if (!module)
			continue;
		if (module->image) {
			globals_unmap(module);
			EMIT(image_unload, .device = module->device->number,
			     .image = module->image->id);
		}
		module->next_retired = retired;
		retired = module;
	}
	release_images(library);
}

static struct module *take_retired(void)
{
	struct module **link = &retired;

	while (*link && (*link)->visitors)
		link = &(*link)->next_retired;

	struct module *module = *link;

	if (module)
		*link = module->next_retired;
	return module;
}

static void unload(struct module *module)
{
	struct offtrace_error error = {0};

	/* Another thread may have initialised it after its library unregistered. */
	module_destruct(module);
	if (module->handle && !module->device->plugin->unload_image(module->handle, &error) &&
	    !error.shut_down)
		failure_report(FAILURE(ERROR_driver, .call = error.call),
			       "cannot unload the image of %s: %s", module->library->object.path,
			       error.message);
}

void modules_unload_retired(void)
{
	struct module *module;

	registry_lock();
	while ((module = take_retired())) {
		registry_unlock();
		unload(module);
		registry_lock();
		module->library->module_count--;
		release_images(module->library);
		free(module->kernels);
		free(module);
	}
	registry_unlock();
}

static void visit_all(void (*visit)(struct module *module))
{
	for (const struct library *library = registry_libraries(); library;
	     library = library->next) {
		for (size_t number = 0; number < MAX_DEVICES; number++) {
			struct module *module = library->modules[number];

			if (module && module->image)
				visit(module);
		}
	}
}

static void dump(struct module *module)
{
	if (module->state != MODULE_READY)
		return;
	symbol_events_of_image(module->image);
	EMIT(globals_init_end, .device = module->device->number, .image = module->image->id);
}

void modules_dump(void)
{
	visit_all(dump);
}

/* The threads that were working on it do not exist in the child. */
static void abandon(struct module *module)
{
	if (module->state != MODULE_READY && !thread_self()->is_in_image) {
		globals_unmap(module);
		module->library->modules[module->device->number] = NULL;
	}
}

void modules_after_fork(void)
{
	visit_all(abandon);
}

/* The library is still running the code that called this, so nothing can retire its modules. */
void modules_destruct(struct library *library)
{
	for (size_t number = 0; number < MAX_DEVICES; number++) {
		if (library->modules[number])
			module_destruct(library->modules[number]);
	}
}
