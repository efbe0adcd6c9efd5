#include "src/runtime/library.h"

#include "src/runtime/emit.h"
#include "src/runtime/failure.h"
#include "src/runtime/libomp.h"
#include "src/runtime/module.h"
#include "src/runtime/observers/observers.h"
#include "src/runtime/recorder.h"
#include "src/runtime/requires.h"
#include "src/runtime/symbols/facts.h"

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
	       (image_refusal(image) && image->content.format != IMAGE_cubin);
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

void library_register(struct library *library)
{
	/* A program without OpenMP gets its libomp only with the first library that has it. */
	libomp_find();
	observers_find_tool();
	registry_lock();
	libraries_sweep(library);
	registry_add(library);
	requires_note_library(library);
	if (LISTENING(unit))
		symbol_facts_emit_library(library);
	registry_unlock();

	requires_check_calls();
	if (libomp_offload_policy() != OFFLOAD_DISABLED)
		report_if_unusable(library);
	recorder_outlast(library);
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
