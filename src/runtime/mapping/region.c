#include "src/runtime/mapping/region.h"

#include <string.h>

#include "src/runtime/base/failure_report.h"
#include "src/runtime/device/module_steps.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/mapping/block_cache.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/map.h"
#include "src/runtime/mapping/transfer.h"

_Static_assert((int)MODE_bare == (int)OFFTRACE_MODE_BARE, "the two enums are one");

static COLD __attribute__((noreturn)) void fail_without_kernel(const struct construct *construct)
{
	const struct entry *entry = construct->kernel;
	struct text reasons = TEXT_ON_STACK(1024);

	if (!entry)
		failure_abort(
			FAILURE(ERROR_missing_kernel),
			"no library has registered this target region; link with -fopenmp-targets too");

	const struct library *library = entry->library;
	const struct module *module = library->modules[construct->device_number];

	if (module && module->error.shut_down)
		module_fail(module, "load", &module->error);
	if (library->state == LIBRARY_GONE || (module && module->is_broken))
		failure_abort(FAILURE(ERROR_closed_library, .entry = entry->id),
			      "%s belongs to %s, which has been closed", entry->name,
			      library->object.path);
	if (module && !module->image) {
		devices_explain_refusals(&reasons, library);
		failure_abort(FAILURE(ERROR_bad_image, .entry = entry->id),
			      "device %d (%s) has no image for %s%s", construct->device_number,
			      construct->device->info->architecture, entry->name, reasons.bytes);
	}
	if (!module || module->state != MODULE_READY)
		failure_abort(FAILURE(ERROR_unsupported, .entry = entry->id),
			      "%s is launched by a device constructor, before its image is ready",
			      entry->name);
	failure_abort(
		FAILURE(ERROR_missing_kernel, .entry = entry->id),
		"the device image of %s lacks the kernel %s; if it comes from an archive, link that with -L and -l",
		library->object.path, entry->name);
}

static inline struct offtrace_kernel *find_kernel(const struct construct *construct)
{
	const struct entry *entry = construct->kernel;
	struct module *module =
		entry ? load_acquire(&entry->library->modules[construct->device_number]) : NULL;
	struct offtrace_kernel *kernel = module && load_acquire(&module->state) == MODULE_READY
						 ? module->kernels[entry - entry->library->entries]
						 : NULL;

	if (unlikely(!kernel))
		fail_without_kernel(construct);
	return kernel;
}

/* With MAP_ATTACH, the item is a pointer or descriptor at `base` whose pointee is at `begin`. */
static void copy_private_pointer(struct construct *construct, struct item *item)
{
	const struct transfer transfer = {CAUSE_pointer, NULL, item->base, item->device_begin,
					  item->size};
	const uintptr_t pointee = map_translate(construct, item->begin);
	uintptr_t value;

	memcpy(&value, (const void *)item->base, sizeof(value));
	transfer_pointer(construct, &transfer, pointee ? pointee - (item->begin - value) : value);
	item->begin = item->base;
}

static void make_private(struct construct *construct, struct item *item)
{
	construct->item = item;
	if (item->size)
		item->device_begin = block_cache_take(construct, item->size, PURPOSE_firstprivate);
	if (!item->device_begin)
		return;
	if ((item->type & MAP_ATTACH) && item->size >= sizeof(void *))
		copy_private_pointer(construct, item);
	else if (item->type & MAP_TO)
		transfer_to_device(construct,
				   &(struct transfer){CAUSE_firstprivate, NULL, item->begin,
						      item->device_begin, item->size});
}

static void free_privates(struct construct *construct)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		const struct item *item = &construct->items[i];

		construct->item = item;
		if (item->type & MAP_FIRSTPRIVATE)
			block_cache_give(construct, item->device_begin, item->size,
					 PURPOSE_firstprivate);
	}
}

static const struct item *find_closure(const struct construct *construct,
				       const struct item *capture)
{
	for (const struct item *item = capture; item-- > construct->items;) {
		if (item->device_begin && item->begin <= capture->base &&
		    capture->base + sizeof(void *) <= item->begin + item->size)
			return item;
	}
	return NULL;
}

/* For `this`, clang passes the field's address in place of its value. */
static uintptr_t captured_address(const struct item *capture)
{
	uintptr_t address = capture->begin;

	if (capture->begin == capture->base)
		memcpy(&address, (const void *)capture->base, sizeof(address));
	return address;
}

/* A closure that is mapped gets an attachment, so that its host copy keeps the host's address. */
void region_patch_capture(struct construct *construct, const struct item *capture)
{
	const struct item *closure = find_closure(construct, capture);
	const uintptr_t value = closure ? map_translate(construct, captured_address(capture)) : 0;

	if (!value)
		return;
	construct->item = capture;
	if (closure->mapping)
		map_attach_field(construct, closure, capture->base, value);
	else if (closure->type & MAP_FIRSTPRIVATE)
		transfer_pointer(
			construct,
			&(struct transfer){CAUSE_pointer, NULL, capture->base,
					   closure->device_begin + capture->base - closure->begin,
					   sizeof(void *)},
			value);
}

static inline uint64_t parameter_of(const struct item *item)
{
	if (item->type & MAP_LITERAL)
		return item->base;
	if (item->device_begin)
		return item_device_base(item);
	return (item->type & MAP_NULLIFY) && !requires_unified_memory() ? 0 : item->base;
}

/* Returns whether any item is private. */
static inline bool gather_parameters(struct construct *construct, struct offtrace_launch *launch)
{
	uint32_t count = 0;
	bool has_privates = false;

	if (launch->has_environment)
		launch->arguments[count++] = 0;
	for (size_t i = 0; i < construct->item_count; i++) {
		struct item *item = &construct->items[i];

		if (unlikely(item->type & MAP_FIRSTPRIVATE)) {
			make_private(construct, item);
			has_privates = true;
		}
		if (item->type & MAP_PARAM)
			launch->arguments[count++] = parameter_of(item);
		else if ((item->type & MAP_CAPTURE) == MAP_CAPTURE)
			region_patch_capture(construct, item);
	}
	launch->argument_count = count;
	return has_privates;
}

static inline void launch_kernel(struct construct *construct, struct offtrace_launch *launch)
{
	const struct device *device = construct->device;
	struct offtrace_queue *queue = construct_queue(construct);
	const bool has_geometry = device->plugin->plan_launch;
	struct offtrace_error error;

	construct->item = NULL;
	if (has_geometry)
		device->plugin->plan_launch(device->plugin_handle, launch);
	EMIT(launch_begin, .kernel = construct->kernel->id, .mode = (uint8_t)launch->mode,
	     .teams = has_geometry ? launch->teams[0] : 0,
	     .threads = has_geometry ? launch->threads[0] : 0);
	while (unlikely(!device->ops->launch(device->handle, queue, launch, error_clear(&error)))) {
		if (!error.out_of_memory || !block_cache_empty(construct)) {
			construct_fail(construct, "launch the kernel", &error);
			break;
		}
	}
	EMIT(launch_end);
}

void region_run(struct construct *construct, struct offtrace_launch *launch)
{
	launch->kernel = find_kernel(construct);
	if (!construct->item_count) {
		gather_parameters(construct, launch);
		launch_kernel(construct, launch);
		return;
	}
	map_enter(construct, 0);

	const bool has_privates = gather_parameters(construct, launch);

	/* With a queue, new mappings stay claimed until the wait, unless a thread needs them. */
	if (!construct->is_queue_busy || claims_are_wanted(construct))
		claims_settle(construct);
	launch_kernel(construct, launch);
	map_exit(construct);
	claims_settle(construct);
	if (has_privates)
		free_privates(construct);
}
