#include "src/runtime/abi/registration.h"

#include <stdlib.h>
#include <string.h>

#include "src/binary/entry_table.h"
#include "src/runtime/abi/fortran_items.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/base/read_only.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "src/runtime/loader/loader.h"
#include "src/runtime/observers/observers.h"
#include "src/runtime/observers/recorder.h"
#include "src/runtime/registry/symbol_events.h"
#include "src/util/numbers.h"

struct image_descriptor {
	const char *begin;
	const char *end;
	const char *entries_begin;
	const char *entries_end;
};

struct descriptor {
	int32_t image_count;
	const struct image_descriptor *images;
	const char *entries_begin;
	const char *entries_end;
};

static size_t length_of(const char *begin, const char *end)
{
	return begin && end > begin ? (size_t)(end - begin) : 0;
}

/* Another thread may still be loading the image when dlclose unmaps the original. */
static void describe_image(struct image *image, const struct image_descriptor *descriptor)
{
	const size_t size = length_of(descriptor->begin, descriptor->end);
	const void *bytes = descriptor->begin;

	if (size && (!image->library->object.is_program || (uintptr_t)bytes % sizeof(uint64_t)))
		bytes = image->copy = memcpy(must_resize(NULL, 1, size), bytes, size);
	device_image_parse(&image->content, bytes, size);
	image->place = (uintptr_t)descriptor->begin - image->library->object.bias +
		       ((uintptr_t)image->content.bytes - (uintptr_t)bytes);
	image->library->has_wrapped_images |= image->content.wrapper_size != 0;
}

static void describe_images(struct library *library, const struct descriptor *descriptor)
{
	library->image_count = descriptor->image_count > 0 ? (size_t)descriptor->image_count : 0;
	library->images = must_allocate(library->image_count, sizeof(*library->images));
	for (size_t i = 0; i < library->image_count; i++) {
		library->images[i].library = library;
		describe_image(&library->images[i], &descriptor->images[i]);
	}
}

static bool is_reference(const struct entry *entry)
{
	return entry->size == sizeof(void *) && entry->host &&
	       strstr(entry->name, REFERENCE_SUFFIX);
}

static void add_entry(struct library *library, const struct entry_record *record)
{
	struct entry *entry = &library->entries[library->entry_count++];

	entry->kind = record->kind;
	entry->library = library;
	entry->name = must_copy_string(record->name ? (const char *)record->name : "");
	entry->requires_flags = record->requires_flags;
	entry->host = record->host;
	entry->size = record->size;
	if (is_reference(entry))
		memcpy(&entry->referent, (const void *)entry->host, sizeof(entry->referent));
}

static int compare_names(const void *left, const void *right)
{
	const struct entry *a = *(const struct entry *const *)left;
	const struct entry *b = *(const struct entry *const *)right;

	return strcmp(a->name, b->name) ?: COMPARE(a, b);
}

/* Clang 14 gives entries to statics, so two files can register one name. */
static void number_repeated_names(struct library *library)
{
	struct entry **globals = must_allocate(library->entry_count, sizeof(struct entry *));
	size_t count = 0;

	for (size_t i = 0; i < library->entry_count; i++) {
		if (library->entries[i].kind == ENTRY_global)
			globals[count++] = &library->entries[i];
	}
	qsort(globals, count, sizeof(struct entry *), compare_names);
	for (size_t i = 1; i < count; i++) {
		if (!strcmp(globals[i]->name, globals[i - 1]->name))
			globals[i]->occurrence = globals[i - 1]->occurrence + 1;
	}
	free(globals);
}

static void describe_entries(struct library *library, const struct descriptor *descriptor)
{
	struct entry_table table;
	struct entry_record record;

	if (!entry_table_open(&table, descriptor->entries_begin,
			      length_of(descriptor->entries_begin, descriptor->entries_end)))
		failure_abort(
			FAILURE(ERROR_unsupported),
			"the offload entries of %s have an unknown layout; build all of it with one clang from 14 to 23",
			library->object.path);
	library->keeps_unmapped_device_ptr = table.entry_size == NEW_ENTRY_SIZE;
	library->entries = must_allocate(table.count, sizeof(*library->entries));
	for (size_t i = 0; i < table.count; i++) {
		if (entry_table_read(&table, i, &record))
			add_entry(library, &record);
	}
	number_repeated_names(library);
}

void registration_take(const struct descriptor *descriptor)
{
	struct library *library = must_allocate(1, sizeof(*library));

	process_start();
	library->descriptor = descriptor;
	library->object = loaded_object_at(descriptor);
	describe_images(library, descriptor);
	describe_entries(library, descriptor);
	fortran_note_library(library);
	read_only_forget();
	/* A program without OpenMP gets its libomp only with the first library that has it. */
	libomp_find();
	if (!shadow)
		observers_find_tool();
	if (recorder_provider() || LISTENING(unit))
		symbol_events_load_scanner();
	library_register(library);
	recorder_cover_destructors(library);
}
