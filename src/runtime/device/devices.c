/* Which devices get a number: those that an image fits, in the order of the images. */
#include "src/runtime/device/devices.h"

#include "src/runtime/base/emit.h"
#include "src/runtime/base/libomp.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "src/runtime/registry/plugins.h"

struct device *_Atomic devices[MAX_DEVICES];

static _Atomic int32_t device_count;
static atomic_uint matched_epoch;

/* An image held against one of a plugin's devices. */
struct verdict {
	const struct image *image;
	struct plugin *plugin;
	uint32_t index;
	bool fits;
	struct offtrace_error reason;
};

typedef void verdict_visitor(const struct verdict *verdict, void *context);

static uint32_t rate(const struct offtrace_plugin *plugin, uint32_t index,
		     const struct image *image, struct offtrace_error *reason)
{
	const struct offtrace_image bytes = {image->content.bytes, image->content.size};

	return plugin->rate_image(index, &bytes, reason);
}

static void rate_image(const struct image *image, verdict_visitor *visit, void *context)
{
	struct plugin *plugin = NULL;

	while ((plugin = plugins_next_for(plugin, image->content.machine))) {
		const struct hardware *hardware = plugin->hardware;

		for (uint32_t index = 0; hardware && index < hardware->count; index++) {
			const struct hardware_unit *unit = &hardware->units[index];
			struct verdict verdict = {.image = image, .plugin = plugin, .index = index};

			if (unit->is_described)
				verdict.fits = rate(&plugin->table, index, image, &verdict.reason);
			else
				verdict.reason = unit->failure;
			visit(&verdict, context);
		}
	}
}

static void rate_library(const struct library *library, verdict_visitor *visit)
{
	for (size_t i = 0; i < library->image_count; i++)
		rate_image(&library->images[i], visit, NULL);
}

static void announce_verdict(const struct verdict *verdict, void *context)
{
	(void)context;
	EMIT(image_verdict, .image = verdict->image->id, .plugin = verdict->plugin->table.name,
	     .index = verdict->index, .accepted = verdict->fits,
	     .device_architecture =
		     verdict->plugin->hardware->units[verdict->index].info.architecture,
	     .reason = verdict->fits ? "" : verdict->reason.message);
}

static void announce(const struct device *device)
{
	EMIT(device, .device = device->number, .plugin = device->plugin->name,
	     .index = device->index, .name = device->info->name,
	     .architecture = device->info->architecture, .memory = device->info->memory,
	     .provides = device->info->provides,
	     .asynchronous = shadow ? !device->plugin->is_host
				    : device->plugin->ops->acquire_queue != NULL);
}

struct device *devices_add(const struct offtrace_plugin *plugin, uint32_t index,
			   const struct offtrace_device_info *info)
{
	if (device_count == MAX_DEVICES)
		return NULL;

	struct device *device = must_allocate_lines(sizeof(*device));

	device->number = device_count;
	device->plugin = plugin;
	device->index = index;
	device->info = info;
	announce(device);
	devices[device->number] = device;
	device_count++;
	return device;
}

static void number_if_it_fits(const struct verdict *verdict, void *context)
{
	struct hardware_unit *unit = &verdict->plugin->hardware->units[verdict->index];

	announce_verdict(verdict, context);
	if (verdict->fits && !unit->device)
		unit->device = devices_add(&verdict->plugin->table, verdict->index, &unit->info);
}

static struct plugin *first_unprobed(const struct library *library)
{
	for (size_t i = 0; i < library->image_count; i++) {
		struct plugin *plugin = NULL;

		while ((plugin = plugins_next_for(plugin, library->images[i].content.machine))) {
			if (!plugin->hardware)
				return plugin;
		}
	}
	return NULL;
}

/* Returns a plugin that has to be probed before it can go on, or NULL at the end. */
static struct plugin *match_libraries(void)
{
	for (struct library *library = registry_libraries(); library; library = library->next) {
		if (library->is_matched)
			continue;

		struct plugin *unprobed = first_unprobed(library);

		if (unprobed)
			return unprobed;
		rate_library(library, number_if_it_fits);
		library->is_matched = true;
	}
	matched_epoch = registry_epoch;
	return NULL;
}

int32_t devices_count(void)
{
	while (matched_epoch != registry_epoch && libomp_offload_policy() != OFFLOAD_DISABLED) {
		registry_lock();

		struct plugin *unprobed = match_libraries();

		registry_unlock();
		if (unprobed)
			plugin_probe(unprobed);
	}
	return device_count;
}

const struct image *device_best_image(const struct device *device, const struct library *library)
{
	const struct image *best = NULL;
	uint32_t best_rating = 0;

	for (size_t i = 0; i < library->image_count; i++) {
		const struct image *image = &library->images[i];
		struct offtrace_error reason = {0};

		if (!shadow && image->content.machine != device->plugin->elf_machine)
			continue;

		const uint32_t rating = rate(device->plugin, device->index, image, &reason);

		if (rating > best_rating) {
			best = image;
			best_rating = rating;
		}
	}
	return best;
}

static void explain_verdict(const struct verdict *verdict, void *text)
{
	if (!verdict->fits)
		text_add(text, " (%s %u: %s)", verdict->plugin->table.name, verdict->index,
			 verdict->reason.message);
}

static void explain_image(struct text *text, const struct image *image)
{
	const struct plugin *plugin = NULL;

	text_add(text, "; %s has an image for %s", image->library->object.path,
		 image->content.architecture);
	if (image_refusal(image))
		text_add(text, " (%s)", image_refusal(image));
	while ((plugin = plugins_next_for(plugin, image->content.machine))) {
		const struct hardware *hardware = plugin->hardware;

		if (hardware && !hardware->count)
			text_add(text, " (%s: %s)", plugin->table.name, hardware->reason.message);
	}
	rate_image(image, explain_verdict, text);
}

void devices_explain_refusals(struct text *text, const struct library *library)
{
	registry_lock();
	if (!registry_libraries())
		text_add(text,
			 "; the program has no device image, so build it with -fopenmp-targets");
	for (const struct library *each = registry_libraries(); each; each = each->next) {
		for (size_t i = 0; (!library || each == library) && i < each->image_count; i++)
			explain_image(text, &each->images[i]);
	}
	registry_unlock();
}

void devices_dump(void)
{
	for (const struct library *library = registry_libraries(); library;
	     library = library->next) {
		if (library->is_matched)
			rate_library(library, announce_verdict);
	}
	for (int32_t number = 0; number < device_count; number++) {
		announce(devices[number]);
		if (devices[number]->state == ONCE_DONE)
			EMIT(device_init_end, .device = number);
	}
}
