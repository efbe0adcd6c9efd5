#include "analysis/checks/globals/uses.h"

struct use {
	struct global global;
	uint64_t kernel; /* 0 for code that is called through pointers. */
};

struct linked {
	struct global key;
	uint32_t symbol;
};

void uses_link(struct uses *uses, const struct step *step)
{
	const struct event_global_linked *event = EVENT_AS(global_linked, step->event);
	const struct global key = {process_image(step->process, event->image), event->entry, 0};

	TALLY_GET(&uses->links, struct linked, &key)->symbol = event->symbol;
}

static const struct linked *find_link(const struct uses *uses, const struct image *image,
				      uint64_t entry)
{
	const struct global key = {image, entry, 0};

	return tally_find(&uses->links, &key, sizeof(key));
}

bool uses_is_linked(const struct uses *uses, const struct image *image, const struct entry *entry)
{
	return find_link(uses, image, entry->id);
}

void uses_add(struct uses *uses, const struct step *step)
{
	const struct event_kernel_uses *event = EVENT_AS(kernel_uses, step->event);
	const struct use use = {
		{process_image(step->process, event->image), event->entry, event->symbol},
		event->kernel,
	};

	TALLY_GET(&uses->pairs, struct use, &use);
}

void uses_end_image(struct uses *uses, const struct step *step)
{
	struct image *image =
		process_image(step->process, EVENT_AS(image_scanned, step->event)->image);

	id_map_set(&uses->scanned_images, image->id, image);
}

void uses_clear(struct uses *uses)
{
	tally_clear(&uses->pairs);
	tally_clear(&uses->links);
	id_map_clear(&uses->scanned_images, NULL);
}

static bool is_listed(const struct uses *uses, struct global global, uint32_t kernel)
{
	const struct use use = {global, kernel};

	return tally_find(&uses->pairs, &use, sizeof(use));
}

enum certainty kernel_uses_global(const struct uses *uses, const struct entry *kernel,
				  struct global global)
{
	const struct linked *link = find_link(uses, global.image, global.entry);

	if (link && link->symbol)
		global = (struct global){global.image, 0, link->symbol};
	if (!kernel->id || kernel->library != global.image->library)
		return CERTAINLY_NOT;
	if (is_listed(uses, global, kernel->id))
		return CERTAINLY;
	if (is_listed(uses, global, 0) || !id_map_get(&uses->scanned_images, global.image->id))
		return PERHAPS;
	return CERTAINLY_NOT;
}

struct users uses_find_users(const struct uses *uses, const struct process *process,
			     struct global global)
{
	struct users users = {.certainty = CERTAINLY_NOT};

	FOR_EACH(const struct entry, kernel, process->entries) {
		const enum certainty certainty = sources_site(process, kernel)
							 ? kernel_uses_global(uses, kernel, global)
							 : CERTAINLY_NOT;

		if (certainty > users.certainty)
			users = (struct users){.certainty = certainty};
		if (certainty && certainty == users.certainty &&
		    users.count < G_N_ELEMENTS(users.kernels))
			users.kernels[users.count++] = kernel;
	}
	return users;
}
