#include "src/runtime/loader/static_globals.h"

#include <stdlib.h>
#include <string.h>

#include "src/binary/symbol_walk.h"
#include "src/runtime/mapping/global_mappings.h"
#include "src/runtime/registry/symbol_events.h"
#include "src/util/numbers.h"

struct variable {
	uintptr_t host;
	uint64_t size;
	size_t index; /* In the image's scan. */
	atomic_bool is_settled;
};

struct statics {
	const struct device *device;
	const struct library *library;
	const struct module *_Atomic module; /* NULL once it is gone. */
	struct variable
		*_Atomic variables; /* By address; NULL until a clause names the library's data. */
	size_t count;
	struct statics *next;
};

struct statics *_Atomic all_statics;

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool has_variable_without_entry(const struct module *module)
{
	const struct library *library = module->library;
	const char **names = must_allocate(library->entry_count + 1, sizeof(*names));
	Elf *elf = elf_file_from_memory(module->image->content.bytes, module->image->content.size);
	struct symbol_walk walk = symbol_walk_start(elf);
	struct symbol symbol;
	size_t count = 0;
	bool has_one = false;

	for (size_t i = 0; i < library->entry_count; i++) {
		if (library->entries[i].size)
			names[count++] = library->entries[i].name;
	}
	qsort(names, count, sizeof(*names), compare_names);
	while (!has_one && symbol_walk_next(&walk, &symbol))
		has_one = symbol_is_defined(&symbol) && !symbol_is_function(&symbol) &&
			  !symbol_is_compiler_made(&symbol) &&
			  !bsearch(&symbol.name, names, count, sizeof(*names), compare_names) &&
			  !symbol_is_constant(elf, &symbol);
	elf_end(elf);
	free(names);
	return has_one;
}

void static_globals_add_module(const struct module *module)
{
	if (!has_variable_without_entry(module))
		return;

	struct statics *statics = must_allocate(1, sizeof(*statics));

	statics->device = module->device;
	statics->library = module->library;
	registry_lock();
	statics->module = module->library->state == LIBRARY_GONE ? NULL : module;
	statics->next = all_statics;
	all_statics = statics;
	registry_unlock();
}

void static_globals_remove_module(const struct module *module)
{
	for (struct statics *statics = all_statics; statics; statics = statics->next) {
		if (statics->module == module)
			statics->module = NULL;
	}
}

static int compare_variables(const void *left, const void *right)
{
	const struct variable *a = left, *b = right;

	return a->host < b->host + b->size && b->host < a->host + a->size
		       ? 0
		       : COMPARE(a->host, b->host);
}

/* With the registry's lock held. */
static void list_variables(struct statics *statics)
{
	const struct module *module = statics->module;
	const struct image_scan *scan = module ? image_scan(module->image) : NULL;
	const size_t count = scan ? scan->variable_count : 0;
	struct variable *variables = must_allocate(count + 1, sizeof(*variables));

	for (size_t i = 0; i < count; i++) {
		const struct unlisted_variable *found = &scan->variables[i];
		struct variable *variable = &variables[statics->count];

		if (!found->host || !found->is_certain || found->linkage > LINKAGE_hidden)
			continue;
		variable->host = statics->library->object.bias + found->host;
		variable->size = found->size;
		variable->index = i;
		statics->count++;
	}
	qsort(variables, statics->count, sizeof(*variables), compare_variables);
	store_release(&statics->variables, variables);
}

static COLD struct variable *find_variables(struct statics *statics)
{
	symbol_events_load_scanner();
	registry_lock();
	if (!statics->variables)
		list_variables(statics);
	registry_unlock();
	return statics->variables;
}

/* One serves all devices. */
static const struct entry *entry_for(const struct module *module, const struct variable *variable)
{
	const struct unlisted_variable *found = &module->image->scan->variables[variable->index];
	struct entry *entry = module->library->added_entries;

	while (entry && (entry->image != module->image || entry->symbol != found->symbol))
		entry = entry->next;
	if (entry)
		return entry;
	entry = must_allocate(1, sizeof(*entry));
	*entry = (struct entry){.kind = ENTRY_global,
				.library = module->library,
				.name = must_copy_string(found->name),
				.host = variable->host,
				.size = variable->size,
				.image = module->image,
				.symbol = found->symbol};
	registry_add_entry(entry);
	symbol_events_of_entry(entry);
	return entry;
}

/* With the registry's lock held. What the device cannot find is left to the report. */
static void bind(const struct module *module, const struct variable *variable)
{
	const struct unlisted_variable *found = &module->image->scan->variables[variable->index];
	const struct offtrace_symbol symbol = {found->name, 0, found->place, found->size};
	struct offtrace_error error = {0};
	void *address;
	size_t size;

	if (!module->device->plugin->find_global(module->handle, &symbol, &address, &size,
						 &error) ||
	    size != found->size)
		return;

	const struct entry *entry = entry_for(module, variable);

	global_map(module, entry, address);
	EMIT(global_linked, .device = module->device->number, .image = module->image->id,
	     .entry = entry->id, .symbol = entry->symbol);
}

static void bind_at(struct statics *statics, uintptr_t address)
{
	if (address < statics->library->object.begin || address >= statics->library->object.end)
		return;

	const struct variable key = {.host = address, .size = 1};
	struct variable *variables = load_acquire(&statics->variables) ?: find_variables(statics);
	struct variable *variable =
		bsearch(&key, variables, statics->count, sizeof(*variables), compare_variables);

	if (!variable || load_acquire(&variable->is_settled))
		return;
	registry_lock();
	if (!variable->is_settled && statics->module)
		bind(statics->module, variable);
	variable->is_settled = true;
	registry_unlock();
}

void static_globals_bind(const struct construct *construct, const struct item *item)
{
	if (item->type & (MAP_LITERAL | MAP_FIRSTPRIVATE))
		return;
	for (struct statics *statics = all_statics; statics; statics = statics->next) {
		if (statics->device != construct->device || !statics->module)
			continue;
		/* The base is a pointer's own address, or a strided array's. */
		if (item->type & (MAP_PTR_AND_OBJ | MAP_ATTACH | MAP_STRIDED))
			bind_at(statics, item->base);
		bind_at(statics, item->begin);
	}
}
