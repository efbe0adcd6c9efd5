/* The compiler's side of the offload ABI, for programs that make the calls by hand. */
#ifndef OFFTRACE_TESTS_ABI_H
#define OFFTRACE_TESTS_ABI_H

#include <stdint.h>
#include <stdlib.h>

#include "expect.h"

enum {
	TO = 0x1,
	FROM = 0x2,
	PARAM = 0x20,
	LITERAL = 0x100,
	MOST_ITEMS = 16,
};

struct entry {
	const void *address;
	const char *name;
	uint64_t size;
	uint32_t flags, data;
};

struct image {
	const char *begin, *end;
	const void *entries, *entries_end;
};

struct descriptor {
	int32_t image_count;
	const struct image *images;
	const void *entries, *entries_end;
};

struct kernel_arguments {
	uint32_t version, count;
	void **bases, **begins;
	int64_t *sizes, *types;
	void *names, *mappers;
	uint64_t trip_count, flags;
	uint32_t teams[3], threads[3], shared_bytes;
};

#define ITEM_PARAMETERS int32_t count, void **bases, void **begins, int64_t *sizes, int64_t *types

typedef void data_call(void *site, int64_t device, ITEM_PARAMETERS, void *names, void *mappers);
data_call __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper;
data_call __tgt_target_data_update_mapper;
void __tgt_register_lib(const struct descriptor *descriptor);
void __tgt_unregister_lib(const struct descriptor *descriptor);
int __tgt_target_kernel(void *site, int64_t device, int32_t teams, int32_t threads,
			const void *region, struct kernel_arguments *arguments);

struct items {
	int32_t count;
	void *bases[MOST_ITEMS], *begins[MOST_ITEMS];
	int64_t sizes[MOST_ITEMS], types[MOST_ITEMS];
};

#define ITEMS(items) (items).count, (items).bases, (items).begins, (items).sizes, (items).types

static inline void add_item(struct items *items, void *base, void *begin, int64_t size,
			    int64_t type)
{
	const int i = items->count++;

	items->bases[i] = base;
	items->begins[i] = begin;
	items->sizes[i] = size;
	items->types[i] = type;
}

static inline void add_literal(struct items *items, intptr_t value)
{
	add_item(items, (void *)value, (void *)value, sizeof(value), PARAM | LITERAL);
}

static inline int launch(int device, const void *region, uint32_t version, struct items *items)
{
	struct kernel_arguments arguments = {version, ITEMS(*items), .names = NULL};

	return __tgt_target_kernel(NULL, device, -1, 0, region, &arguments);
}

struct bytes {
	char *begin;
	size_t size;
};

static inline struct bytes read_file(const char *path)
{
	FILE *file = fopen(path, "rb");

	EXPECT(file && fseek(file, 0, SEEK_END) == 0);

	const size_t size = ftell(file);
	const struct bytes bytes = {malloc(size), size};

	EXPECT_EQUAL(fseek(file, 0, SEEK_SET), 0);
	EXPECT_EQUAL(fread(bytes.begin, 1, size, file), size);
	fclose(file);
	return bytes;
}

/* Registers a library of one image. Its tables must stay, so a process can do this only once. */
static inline const struct descriptor *register_table(struct bytes bytes, const void *entries,
						      size_t size)
{
	static struct image image;
	static struct descriptor descriptor;
	const void *end = (const char *)entries + size;

	image = (struct image){bytes.begin, bytes.begin + bytes.size, entries, end};
	descriptor = (struct descriptor){1, &image, entries, end};
	__tgt_register_lib(&descriptor);
	return &descriptor;
}

/* Registers a library with one kernel, and returns the region to launch. */
static inline const void *register_kernel(struct bytes bytes, const char *name)
{
	static struct entry entry;

	entry = (struct entry){.address = &entry, .name = name};
	register_table(bytes, &entry, sizeof(entry));
	return &entry;
}

#endif
