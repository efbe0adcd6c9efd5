/* What initialising and finalising one module consists of. */
#include "src/runtime/device/module_steps.h"
#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"

void module_fail(const struct module *module, const char *step, const struct offtrace_error *error)
{
	const enum error_kind kind = error->call ? ERROR_driver : ERROR_bad_image;

	failure_abort(FAILURE(error->shut_down ? ERROR_shut_down : kind, .call = error->call),
		      "cannot %s the %s image of %s on device %d: %s", step,
		      module->image->content.architecture, module->library->object.path,
		      module->device->number, error->message);
}

void module_note_missing(const struct module *module, const struct entry *entry,
			 const struct offtrace_error *error)
{
	if (error->call)
		module_fail(module, "look up a symbol in", error);
	EMIT(global_missing, .device = module->device->number, .image = module->image->id,
	     .entry = entry->id, .reason = error->message);
}

bool module_load(struct module *module)
{
	struct offtrace_error error = module->error;

	if (module->handle && module->device->plugin->load_image(module->handle, &error))
		return true;
	/* Only a launch must fail for this, since the construct may be releasing other data. */
	if (error.shut_down)
		module->error = error;
	/* What the image needs may have been closed with its library, by another thread. */
	else if (module->library->state == LIBRARY_LIVE)
		module_fail(module, "load", &error);
	return false;
}

static bool is_code(const struct entry *entry)
{
	return entry->kind == ENTRY_kernel || entry->kind == ENTRY_constructor ||
	       entry->kind == ENTRY_destructor;
}

void module_find_kernels(struct module *module)
{
	for (size_t i = 0; i < module->library->entry_count; i++) {
		const struct entry *entry = &module->library->entries[i];
		const struct offtrace_symbol symbol = {.name = entry->name};
		struct offtrace_error error = {0};

		if (is_code(entry) &&
		    !module->device->plugin->find_kernel(module->handle, &symbol,
							 &module->kernels[i], &error)) {
			module->kernels[i] = NULL;
			module_note_missing(module, entry, &error);
		}
	}
}

/* Clang 14 to 17 make each constructor and destructor a kernel without parameters. */
static bool run_entry(const struct module *module, size_t index, enum entry_kind kind,
		      struct offtrace_error *error)
{
	const struct device *device = module->device;
	struct offtrace_launch launch = {
		.kernel = module->kernels[index], .teams = {1}, .threads = {1}};

	if (module->library->entries[index].kind != kind || !launch.kernel)
		return true;
	if (device->plugin->plan_launch)
		device->plugin->plan_launch(device->plugin_handle, &launch);
	return device->plugin->ops->launch(device->plugin_handle, NULL, &launch, error);
}

void module_construct(struct module *module)
{
	const struct offtrace_plugin *plugin = module->device->plugin;
	struct offtrace_error error = {0};
	bool is_fine =
		!plugin->run_constructors || plugin->run_constructors(module->handle, &error);

	for (size_t i = 0; is_fine && i < module->library->entry_count; i++)
		is_fine = run_entry(module, i, ENTRY_constructor, &error);
	if (!is_fine)
		module_fail(module, "run the constructors of", &error);
}

void module_destruct(struct module *module)
{
	const struct offtrace_plugin *plugin = module->device->plugin;
	struct offtrace_error error = {0};
	bool is_fine = true;

	if (!module->image || module->state != MODULE_READY || module->is_broken ||
	    atomic_exchange(&module->is_destructed, true))
		return;
	EMIT(destructors_begin, .device = module->device->number, .image = module->image->id);
	for (size_t i = module->library->entry_count; is_fine && i-- > 0;)
		is_fine = run_entry(module, i, ENTRY_destructor, &error);
	if (is_fine && plugin->run_destructors)
		is_fine = plugin->run_destructors(module->handle, &error);
	if (!is_fine)
		failure_report(FAILURE(error.shut_down ? ERROR_shut_down : ERROR_driver,
				       .call = error.call),
			       "cannot run the device destructors of %s: %s",
			       module->library->object.path, error.message);
	EMIT(destructors_end, .device = module->device->number, .image = module->image->id);
}
