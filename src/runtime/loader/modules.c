/* The modules of all libraries and devices: their state dump, and their end. */
#include <stdlib.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/thread.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/loader/static_globals.h"
#include "src/runtime/registry/symbol_events.h"

static struct module *retired;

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
			static_globals_remove_module(module);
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
		static_globals_remove_module(module);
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
