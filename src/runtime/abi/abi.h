/* What the compilers pass, and the first step from that to a construct's items. */
#ifndef OFFTRACE_RUNTIME_ABI_ABI_H
#define OFFTRACE_RUNTIME_ABI_ABI_H

#include "src/runtime/mapping/construct.h"

/* Compilers declare the entry points for themselves, and omp.h the routines. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* ident_t */
struct location {
	int32_t reserved[4];
	const char *source;
};

/* In the exported function itself, so that the return address is the program's. */
#define ORIGIN(location) \
	((struct origin){(location) ? (location)->source : NULL, __builtin_return_address(0)})
#define CALLER ((struct origin){NULL, __builtin_return_address(0)})

/*
 * Returns whether it runs on a device, which is then ready. If not, `outcome` says whether that is
 * because it runs on the host or has failed. Either way, construct_end must follow.
 */
bool construct_begin(struct construct *construct, int64_t device_number);

/* For a routine's second device. NULL for the host, and with `outcome` failed for a bad number. */
struct device *construct_other_device(struct construct *construct, int64_t device_number);

/* Once for each site, with its `outcome` set. */
void construct_announce_fallback(struct construct *construct);

/* The compiler's parallel arrays. `names` and `mappers` may be NULL. */
struct map_list {
	uint32_t count;
	void **bases;
	void *const *begins;
	const int64_t *sizes;
	const int64_t *types;
	const char *const *names;
	void *const *mappers;
};

#define MAP_PARAMETERS int32_t count, void **bases, void **begins, int64_t *sizes, int64_t *types
#define MAPPER_PARAMETERS const char **names, void **mappers
#define MAP_LIST(names, mappers) \
	((struct map_list){count > 0 ? (uint32_t)count : 0, bases, begins, sizes, types, names, \
			   mappers})

#define INLINE_ITEMS 16

/* Holds a construct's items, on the stack while they are few. It needs no initialiser. */
struct item_store {
	struct construct *construct;
	size_t capacity;
	struct expansion *expansion; /* Of the mapper that is running. */
	struct item inline_items[INLINE_ITEMS];
};

/* Runs the mappers, splits each pointer from its pointee and checks the sizes, which is fatal. */
void items_collect(struct item_store *store, struct construct *construct,
		   const struct map_list *list);

/* What a mapper calls, with the store as its handle. */
void items_push_component(struct item_store *store, void *base, void *begin, int64_t size,
			  int64_t compiler_type, const char *name);
int64_t items_count_components(const struct item_store *store);

/* `fault` completes "grid[0:n] (800 bytes at 0x7f00) ...". */
COLD __attribute__((noreturn)) void item_fail_on_size(struct item item, const char *fault);

void items_free(const struct item_store *store);

#endif
