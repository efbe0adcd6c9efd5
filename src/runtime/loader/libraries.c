#include "src/runtime/loader/loader.h"

#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "src/runtime/registry/plugins.h"
#include "src/runtime/registry/symbol_events.h"

static uint32_t closing_count;

static bool has_left(const struct library *library, const struct library *newcomer)
{
	if (library->state != LIBRARY_UNREGISTERED || library->object.is_program)
		return false;
	if (newcomer && newcomer->object.begin < library->object.end &&
	    library->object.begin < newcomer->object.end)
		return true;
	return !loaded_object_is_mapped(&library->object);
}

bool libraries_sweep(const struct library *newcomer)
{
	struct library *next;

	for (struct library *library = registry_libraries(); closing_count && library;
	     library = next) {
		next = library->next;
		if (!has_left(library, newcomer))
			continue;
		closing_count--;
		registry_remove(library);
		symbol_events_forget(library);
		modules_retire(library);
		sites_forget_range(library->object.begin, library->object.end);
	}
	return closing_count;
}

/* A GPU image on a machine without a GPU is ordinary, and is no reason to print anything. */
static bool is_unusable(const struct image *image)
{
	return image->content.defect ||
	       (image_refusal(image) && !image->content.is_plugin_optional);
}

static void report_if_unusable(const struct library *library)
{
	for (size_t i = 0; i < library->image_count; i++) {
		if (!is_unusable(&library->images[i]))
			return;
	}
	for (size_t i = 0; i < library->image_count; i++) {
		const struct image *image = &library->images[i];

		failure_report(FAILURE(ERROR_bad_image), "the %s image of %s is refused: %s",
			       image->content.format == IMAGE_bitcode ? "bitcode"
								      : image->content.architecture,
			       library->object.path, image_refusal(image));
	}
}

static void announce(const struct library *library)
{
	EMIT(library_register, .library = library->id, .path = library->object.path,
	     .is_program = library->object.is_program, .begin = library->object.begin,
	     .end = library->object.end, .images = (uint32_t)library->image_count,
	     .entries = (uint32_t)library->entry_count);
	for (size_t i = 0; i < library->image_count; i++) {
		const struct image *image = &library->images[i];

		EMIT(image, .image = image->id, .library = library->id,
		     .format = image->content.format, .architecture = image->content.architecture,
		     .size = image->content.size, .reason = image_refusal(image));
	}
	for (size_t i = 0; i < library->entry_count; i++)
		symbol_events_of_entry(&library->entries[i]);
	for (const struct entry *entry = library->added_entries; entry; entry = entry->next)
		symbol_events_of_entry(entry);
}

void library_register(struct library *library)
{
	registry_lock();
	libraries_sweep(library);
	registry_add(library);
	announce(library);
	requires_note_library(library);
	symbol_events_of_library(library);
	registry_unlock();

	requires_check_calls();
	if (!shadow && libomp_offload_policy() != OFFLOAD_DISABLED)
		report_if_unusable(library);
}

void library_unregister(const void *descriptor)
{
	registry_lock();

	struct library *library = registry_unregister(descriptor);

	closing_count += library && !library->object.is_program;
	registry_unlock();
	if (library)
		modules_destruct(library);
}

void libraries_dump(void)
{
	for (struct library *library = registry_libraries(); library; library = library->next) {
		announce(library);
		symbol_events_of_library(library);
		if (library->state == LIBRARY_UNREGISTERED)
			EMIT(library_unregister, .library = library->id);
	}
}
