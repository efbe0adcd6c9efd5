#include "src/runtime/loader/loader.h"

#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/registry/symbol_events.h"

static uint32_t closing_count;

bool libraries_any_closing(void)
{
	return closing_count;
}

static bool has_left(const struct library *library, const struct library *newcomer)
{
	if (library->state != LIBRARY_UNREGISTERED || library->object.is_program)
		return false;
	if (newcomer && newcomer->object.begin < library->object.end &&
	    library->object.begin < newcomer->object.end)
		return true;
	return !loaded_object_is_mapped(&library->object);
}

void libraries_sweep(const struct library *newcomer)
{
	struct library *next;

	for (struct library *library = registry_libraries(); closing_count && library;
	     library = next) {
		next = library->next;
		if (!has_left(library, newcomer))
			continue;
		closing_count--;
		registry_remove(library);
		modules_retire(library);
		sites_forget_range(library->object.begin, library->object.end);
	}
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
			       image->content.format == IMAGE_TYPE_BITCODE
				       ? "bitcode"
				       : image->content.architecture,
			       library->object.path, image_refusal(image));
	}
}

void library_register(struct library *library)
{
	registry_lock();
	libraries_sweep(library);
	registry_add(library);
	requires_note_library(library);
	symbol_events_of_library(library);
	registry_unlock();

	requires_check_calls();
	if (libomp_offload_policy() != OFFLOAD_DISABLED)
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
