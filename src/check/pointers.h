/* Finds the pointers to host memory that a kernel is given. Under the layers' lock. */
#ifndef OFFTRACE_CHECK_POINTERS_H
#define OFFTRACE_CHECK_POINTERS_H

#include "src/check/intent.h"
#include "src/check/memory/mirror.h"

#define MEMBER_POINTER_LIMIT 8

/* Device memory that a kernel is given: a mapping's, or a private or an allocated block. */
struct holder {
	struct range device;
	uint64_t mapping;
	uint32_t variable;
	uint32_t type; /* Of the item, where it is one pointer that the kernel's code names. */
};

/* The first host address in each holder, as a kernel starts. */
struct member_pointers {
	struct member_pointer {
		struct holder holder;
		uintptr_t address, value;
	} list[MEMBER_POINTER_LIMIT];
	size_t count;
};

/* These two emit the pointers that are passed directly. The second takes the lock itself. */
void pointers_report_items(const struct layer *layer, const struct named_items *items);
void pointers_report_arguments(const struct layer *layer, const struct named_items *items);

/* Marks the pointers that the program has attached by hand, while their targets still exist. */
void pointers_mark_attached(struct mirror *mirror);

/* `this->p` in a kernel arrives as an implicit item of the pointer's own bytes. */
void pointers_find_named_members(struct layer *layer, const struct named_items *items,
				 struct member_pointers *found);

void pointers_find_members(struct layer *layer, struct holder holder,
			   const struct named_items *items, struct member_pointers *found);

/* After the kernel: emits those that it has not replaced, as it does with what is mere litter. */
void pointers_report_members(struct layer *layer, const struct member_pointers *found);

#endif
