/* The pointers to the host's data and code that a kernel is given. */
#ifndef OFFTRACE_CHECK_POINTERS_SUSPECTS_H
#define OFFTRACE_CHECK_POINTERS_SUSPECTS_H

#include "src/check/memory/reach.h"

#define SUSPECT_LIMIT 32

/* Device memory that a kernel can reach: a mapping's, or a private or an allocated block. */
struct holder {
	struct range device;
	uint64_t mapping;
	uint32_t variable;
	uint32_t type; /* Of the item, where it is one pointer that the kernel's code names. */
};

struct suspect {
	struct event_host_pointer event;
	uintptr_t value;
	uintptr_t address;   /* Of a member, on the device. */
	struct range holder; /* Of a member. */
	size_t item;	     /* Of an argument. */
	bool is_of_global;
	/* What the walk has found. */
	bool is_unused;
	uintptr_t code, callee;
};

struct suspects {
	struct suspect *list; /* Owned, or NULL. */
	size_t count;
	bool were_walked;
};

#define FOR_EACH_SUSPECT(each, suspects) \
	for (struct suspect *each = (suspects)->list; each < (suspects)->list + (suspects)->count; \
	     each++)

/* These are under the layers' lock. The first two add the pointers that are passed directly. */
void suspects_add_items(struct suspects *suspects, const struct launch *launch);
void suspects_add_arguments(struct suspects *suspects, const struct launch *launch);
/* `this->p` in a kernel arrives as an implicit item of the pointer's own bytes. */
void suspects_add_named_members(struct suspects *suspects, const struct launch *launch);
/* Adds the holder's first pointer to the host's data, and its first to the host's code. */
void suspects_add_members(struct suspects *suspects, struct layer *layer, struct holder holder);
/* The same for a global, and any pointer of it that is set on the host and null on the device. */
void suspects_add_global(struct suspects *suspects, struct mirror *mirror);
/* Adds the word at a device address, if that is a host address. NULL if not. */
struct suspect *suspects_add_word(struct suspects *suspects, struct layer *layer,
				  uintptr_t address);
/* A device may translate this address: it is an `indirect` function. */
void suspects_allow_code(struct range host);
/* Marks the pointers that the program has attached by hand, while their targets still exist. */
void suspects_mark_attached(struct mirror *mirror);

/* The rest is without the lock. Before the kernel, which may not return. */
void suspects_announce(struct suspects *suspects, const struct launch *launch);
/* After it: emits the members that it has not replaced, as it does with what is mere litter. */
void suspects_conclude(struct suspects *suspects, const struct launch *launch);

#endif
