#include "src/runtime/mapping/global_mappings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/mapping/claims.h"
#include "src/runtime/mapping/mapping_table.h"

/* A further image's pointer to a link variable, whose host address another image has mapped. */
struct pointer_copy {
	const struct module *module;
	uintptr_t host;
	void *address;
	struct pointer_copy *next;
};

/* Changed under the registry's lock. */
static struct pointer_copy *_Atomic pointer_copies;

/* Under the registry's lock. It rises with each global that another image might import. */
static unsigned globals_epoch;

static bool is_variable(const struct entry *entry)
{
	return entry->size && entry->kind != ENTRY_requires;
}

/* The device's symbol is a pointer to what the host's entry stands for. */
static bool is_through_pointer(const struct entry *entry)
{
	return entry->kind == ENTRY_indirect || entry->kind == ENTRY_vtable;
}

static bool find_symbol(const struct module *module, const struct entry *entry, void **address,
			struct offtrace_error *error)
{
	const struct offtrace_symbol symbol = {.name = entry->name,
					       .occurrence = entry->occurrence};
	const uint64_t wanted = is_through_pointer(entry) ? sizeof(void *) : entry->size;
	size_t size;

	if (!module->device->plugin->find_global(module->handle, &symbol, address, &size, error))
		return false;
	if (size >= wanted)
		return true;
	snprintf(error->message, sizeof(error->message),
		 "it has %" PRIu64 " bytes on the host but only %zu in the image", wanted, size);
	return false;
}

/* Under unified shared memory, kernels reach each global through a pointer to the host's. */
static bool points_at_host(const struct entry *entry)
{
	return entry->referent && (entry->kind == ENTRY_global || requires_unified_memory());
}

/* The device address that the entry's host address translates to, or NULL if it is missing. */
static void *resolve(const struct module *module, const struct entry *entry)
{
	const struct offtrace_device_ops *ops = module->device->plugin->ops;
	struct offtrace_device *device = module->device->plugin_handle;
	struct offtrace_error error = {0};
	void *symbol;

	if (!find_symbol(module, entry, &symbol, &error)) {
		module_note_missing(module, entry, &error);
		return NULL;
	}

	void *address = symbol;

	if (is_through_pointer(entry) &&
	    !ops->copy_from_device(device, NULL, &address, symbol, sizeof(address), &error))
		module_fail(module, "read a function's address from", &error);
	if (points_at_host(entry) &&
	    !ops->copy_to_device(device, NULL, symbol, &entry->referent, sizeof(void *), &error))
		module_fail(module, "write a global's address to", &error);
	return address;
}

static uint64_t attached_value(struct device *device, uintptr_t pointer)
{
	struct mapping *mapping = table_find(thread_self(), device, pointer, sizeof(void *));
	size_t count;

	if (!mapping)
		return 0;

	const struct attachment *attachment =
		attachments_within(mapping->attachments, pointer, sizeof(void *), &count);
	const uint64_t value = count ? attachment->device_value : 0;

	lock_release(&mapping->lock);
	return value;
}

/* With the registry's lock held, so that the last write has the latest value. */
static void write_pointer_copy(const struct pointer_copy *copy)
{
	struct device *device = copy->module->device;
	const uint64_t value = attached_value(device, copy->host);
	struct offtrace_error error = {0};

	if (!device->plugin->ops->copy_to_device(device->plugin_handle, NULL, copy->address, &value,
						 sizeof(value), &error) &&
	    !error.shut_down)
		module_fail(copy->module, "write a link variable's address to", &error);
}

static void add_pointer_copy(const struct module *module, uintptr_t host, void *address)
{
	struct pointer_copy *copy = must_allocate(1, sizeof(*copy));

	*copy = (struct pointer_copy){module, host, address, pointer_copies};
	pointer_copies = copy;
	write_pointer_copy(copy);
}

static void remove_pointer_copies(const struct module *module)
{
	struct pointer_copy *kept = NULL, *next;

	for (struct pointer_copy *copy = pointer_copies; copy; copy = next) {
		next = copy->next;
		if (copy->module == module) {
			free(copy);
		} else {
			copy->next = kept;
			kept = copy;
		}
	}
	pointer_copies = kept;
}

void globals_share_link(const struct device *device, uintptr_t pointer)
{
	if (likely(!pointer_copies))
		return;
	registry_lock();
	for (const struct pointer_copy *copy = pointer_copies; copy; copy = copy->next) {
		if (copy->host == pointer && copy->module->device == device)
			write_pointer_copy(copy);
	}
	registry_unlock();
}

void global_map(const struct module *module, const struct entry *entry, void *address)
{
	struct thread *thread = thread_self();
	struct mapping *mapping = mapping_new(thread, module->device, entry->host, entry->size);
	const uintptr_t place = shadow ? entry->host : (uintptr_t)address;

	mapping->kind = MAPPING_global;
	mapping->entry = entry->id;
	mapping->device_begin = place;

	const uint64_t id = table_insert(mapping);

	globals_epoch += entry->kind == ENTRY_global;
	if (!id)
		mapping_free(thread, mapping);
	if (!id && entry->kind == ENTRY_link && !points_at_host(entry))
		add_pointer_copy(module, entry->host, address);
	EMIT(global_bound, .device = module->device->number, .image = module->image->id,
	     .entry = entry->id, .mapping = id, .host = entry->host, .size = entry->size,
	     .device_address = place);
}

static int compare_indirect(const void *left, const void *right)
{
	const uint64_t a = ((const struct offtrace_indirect *)left)->host;
	const uint64_t b = ((const struct offtrace_indirect *)right)->host;

	return (a > b) - (a < b);
}

/* A virtual call looks up the address that an object holds, which may be any of its vtable's. */
static size_t count_indirect(const struct entry *entry)
{
	if (entry->kind == ENTRY_vtable)
		return entry->size / sizeof(void *);
	return entry->kind == ENTRY_indirect;
}

/* Returns the indirect functions, sorted by host address, for the caller to free. */
static struct offtrace_indirect *globals_map(const struct module *module, size_t *indirect_count)
{
	const struct library *library = module->library;
	size_t most = 0;

	for (size_t i = 0; i < library->entry_count; i++)
		most += count_indirect(&library->entries[i]);

	struct offtrace_indirect *indirect = must_allocate(most + 1, sizeof(*indirect));

	*indirect_count = 0;
	for (size_t i = 0; i < library->entry_count; i++) {
		const struct entry *entry = &library->entries[i];
		void *address = is_variable(entry) ? resolve(module, entry) : NULL;

		if (!address)
			continue;
		for (size_t at = 0; at < count_indirect(entry) * sizeof(void *);
		     at += sizeof(void *))
			indirect[(*indirect_count)++] = (struct offtrace_indirect){
				entry->host + at, (uintptr_t)address + at};
		/* The library may have gone meanwhile, and another may have its addresses. */
		registry_lock();
		if (library->state != LIBRARY_GONE)
			global_map(module, entry, address);
		registry_unlock();
	}
	qsort(indirect, *indirect_count, sizeof(*indirect), compare_indirect);
	return indirect;
}

void module_bind(struct module *module)
{
	const struct offtrace_plugin *plugin = module->device->plugin;
	struct offtrace_error error = {0};
	size_t indirect_count;

	module_find_kernels(module);

	struct offtrace_indirect *indirect = globals_map(module, &indirect_count);

	if (plugin->start_image &&
	    !plugin->start_image(module->handle, indirect, indirect_count, &error))
		module_fail(module, "set up", &error);
	free(indirect);
}

/* Only another library's counts: an image's own globals never come through the loader. */
static uint64_t translate_import(void *context, uint64_t host)
{
	const struct module *module = context;
	struct mapping *mapping = table_find(thread_self(), module->device, host, 1);

	if (!mapping)
		return 0;

	const struct entry *entry = registry_entry_by_id(mapping->entry);
	const uint64_t address = mapping_translate(mapping, host);

	lock_release(&mapping->lock);
	if (!entry || entry->kind != ENTRY_global || entry->library == module->library)
		return 0;
	EMIT(global_linked, .device = module->device->number, .image = module->image->id,
	     .entry = entry->id);
	return address;
}

void globals_link(const struct device *device)
{
	struct offtrace_error error = {0};

	if (!device->plugin->link_image || !registry_libraries() || !registry_libraries()->next)
		return;
	for (const struct library *library = registry_libraries(); library;
	     library = library->next) {
		struct module *module = library->modules[device->number];

		if (!module || !module->handle || module->is_broken ||
		    module->linked_epoch == globals_epoch)
			continue;
		module->linked_epoch = globals_epoch;
		if (!device->plugin->link_image(module->handle, translate_import, module, &error))
			failure_report(FAILURE(ERROR_bad_image),
				       "the image of %s cannot reach other images' globals: %s",
				       library->object.path, error.message);
	}
}

static void unmap_entry(const struct module *module, const struct entry *entry)
{
	struct thread *thread = thread_self();
	struct mapping *mapping =
		is_variable(entry) ? table_find(thread, module->device, entry->host, 1) : NULL;

	if (!mapping)
		return;

	const bool is_its_own = mapping->kind == MAPPING_global && mapping->entry == entry->id;

	lock_release(&mapping->lock);
	if (is_its_own)
		claims_discard(thread, mapping);
}

void globals_unmap(const struct module *module)
{
	const struct library *library = module->library;

	remove_pointer_copies(module);
	for (size_t i = 0; i < library->entry_count; i++)
		unmap_entry(module, &library->entries[i]);
	for (const struct entry *entry = library->added_entries; entry; entry = entry->next)
		unmap_entry(module, entry);
}
