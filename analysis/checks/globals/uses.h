/* Which kernels use which globals, as far as their images tell. */
#ifndef OFFTRACE_CHECKS_GLOBALS_USES_H
#define OFFTRACE_CHECKS_GLOBALS_USES_H

#include "analysis/model/sources.h"

/* Ordered, so that MIN and MAX serve as "and" and "or". */
enum certainty {
	CERTAINLY_NOT,
	PERHAPS,
	CERTAINLY,
};

/* A global in an image: an entry's id, or else the number of an image_variable. */
struct global {
	const struct image *image;
	uint64_t entry, symbol;
};

/* All zeros is an empty one. */
struct uses {
	struct tally pairs;
	struct tally links;	      /* What the runtime has bound, by image and entry. */
	struct id_map scanned_images; /* Those whose uses are all in `pairs`. */
};

/* For kernel_uses, image_scanned and global_linked events. */
void uses_add(struct uses *uses, const struct step *step);
void uses_end_image(struct uses *uses, const struct step *step);
void uses_link(struct uses *uses, const struct step *step);

/* Whether the runtime has given the image this global, which its tables did not. */
bool uses_is_linked(const struct uses *uses, const struct image *image, const struct entry *entry);
void uses_clear(struct uses *uses);

enum certainty kernel_uses_global(const struct uses *uses, const struct entry *kernel,
				  struct global global);

/* The kernels that are likeliest to use a global, of those that the program has reached. */
struct users {
	enum certainty certainty;
	const struct entry *kernels[4];
	size_t count;
};

struct users uses_find_users(const struct uses *uses, const struct process *process,
			     struct global global);

static inline struct global mapping_global(const struct mapping *mapping)
{
	return (struct global){.image = mapping->image, .entry = mapping->entry->id};
}

#endif
