#include "src/runtime/registry/symbol_events.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "src/binary/scanner.h"
#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"

static const struct scanner *_Atomic scanner;

void symbol_events_load_scanner(void)
{
	static atomic_flag has_failed = ATOMIC_FLAG_INIT;
	const struct scanner *found =
		scanner ?: loaded_object_open_module("symbol-scan.so", "offtrace_scanner");

	if (found)
		scanner = found;
	else if (!atomic_flag_test_and_set(&has_failed))
		failure_report(
			FAILURE(ERROR_bad_setting),
			"globals and requires directives cannot be checked: %s; install offtrace again",
			dlerror());
}

/* The caller frees its entries. */
static struct scanned_library describe(const struct library *library)
{
	struct scanned_entry *entries = must_allocate(library->entry_count, sizeof(*entries));

	for (size_t i = 0; i < library->entry_count; i++) {
		const struct entry *entry = &library->entries[i];

		entries[i] = (struct scanned_entry){entry->kind, entry->name, entry->size,
						    entry->requires_flags};
	}
	return (struct scanned_library){loaded_object_file(&library->object), library->object.build,
					entries, library->entry_count};
}

const struct units *library_units(struct library *library)
{
	static const struct units none;

	if (!library->units && scanner) {
		const struct scanned_library input = describe(library);

		library->units = scanner->scan_units(&input);
		free((void *)input.entries);
	}
	return library->units ? library->units : &none;
}

void symbol_events_of_library(struct library *library)
{
	const struct units *units = LISTENING(unit) ? library_units(library) : NULL;

	for (uint32_t i = 0; units && i < units->count; i++) {
		const struct unit *unit = &units->list[i];

		EMIT(unit, .library = library->id, .unit = i + 1, .file = unit->file,
		     .first = unit->count ? library->entries[unit->first].id : 0,
		     .entries = (uint32_t)unit->count, .flags = unit->flags,
		     .exact = unit->is_exact);
	}
}

static uint32_t entry_id(const struct library *library, uint32_t position)
{
	return position ? library->entries[position - 1].id : 0;
}

static void announce(const struct image *image, const struct image_scan *scan)
{
	for (size_t i = 0; i < scan->variable_count; i++) {
		const struct unlisted_variable *variable = &scan->variables[i];

		EMIT(image_variable, .image = image->id, .symbol = variable->symbol,
		     .name = variable->name, .file = variable->file, .linkage = variable->linkage,
		     .host = variable->host ? image->library->object.bias + variable->host : 0,
		     .size = variable->size, .certain = variable->is_certain);
	}
	for (size_t i = 0; i < scan->use_count; i++) {
		const struct variable_use *use = &scan->uses[i];

		EMIT(kernel_uses, .image = image->id,
		     .kernel = entry_id(image->library, use->kernel),
		     .entry = entry_id(image->library, use->entry), .symbol = use->symbol,
		     .name = use->name);
	}
	if (scan->is_complete)
		EMIT(image_scanned, .image = image->id);
}

const struct image_scan *image_scan(const struct image *image)
{
	if (!image->scan && scanner) {
		const struct scanned_library input = describe(image->library);

		((struct image *)image)->scan =
			scanner->scan_image(&input, image->content.bytes, image->content.size);
		free((void *)input.entries);
	}
	return image->scan;
}

void symbol_events_of_image(const struct image *image)
{
	if ((LISTENING(kernel_uses) || LISTENING(image_variable)) && image_scan(image))
		announce(image, image->scan);
}

void symbol_events_of_entry(const struct entry *entry)
{
	EMIT(entry, .entry = entry->id, .library = entry->library->id, .kind = entry->kind,
	     .name = entry->name, .host = entry->host, .size = entry->size,
	     .flags = entry->requires_flags);
}

void symbol_events_forget(struct library *library)
{
	if (!scanner)
		return;
	scanner->free_units(library->units);
	library->units = NULL;
	for (size_t i = 0; i < library->image_count; i++) {
		scanner->free_image(library->images[i].scan);
		library->images[i].scan = NULL;
	}
}
