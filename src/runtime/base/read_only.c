#include "src/runtime/base/read_only.h"

#include <link.h>
#include <stdlib.h>
#include <sys/param.h>

#include "src/util/numbers.h"

/* For each object, from its first constant to its last, by address. */
struct extents {
	size_t count;
	struct extents *older; /* Kept, because a reader may still be in it. */
	struct extent {
		uintptr_t begin, end;
	} list[];
};

static struct extents *_Atomic known;
static atomic_bool is_current;

static bool is_constant(const ElfW(Phdr) * segment)
{
	return segment->p_type == PT_GNU_RELRO ||
	       (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W));
}

static int add_object(struct dl_phdr_info *info, size_t size, void *context)
{
	struct extents **extents = context;
	struct extent extent = {UINTPTR_MAX, 0};

	(void)size;
	for (const ElfW(Phdr) *segment = info->dlpi_phdr;
	     segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
		if (!is_constant(segment))
			continue;
		extent.begin = MIN(extent.begin, info->dlpi_addr + segment->p_vaddr);
		extent.end = MAX(extent.end, info->dlpi_addr + segment->p_vaddr + segment->p_memsz);
	}
	*extents = must_resize(*extents, 1,
			       sizeof(**extents) + ((*extents)->count + 1) * sizeof(extent));
	(*extents)->list[(*extents)->count++] = extent;
	return 0;
}

static int compare_extents(const void *left, const void *right)
{
	return COMPARE(((const struct extent *)left)->begin, ((const struct extent *)right)->begin);
}

static COLD const struct extents *read_extents(void)
{
	struct extents *extents = must_allocate(1, sizeof(*extents));

	dl_iterate_phdr(add_object, &extents);
	qsort(extents->list, extents->count, sizeof(*extents->list), compare_extents);
	extents->older = atomic_exchange(&known, extents);
	store_release(&is_current, true);
	return extents;
}

static int holds_constant(struct dl_phdr_info *info, size_t size, void *context)
{
	const uintptr_t offset = *(const uintptr_t *)context - info->dlpi_addr;

	(void)size;
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

		if (is_constant(segment) && offset - segment->p_vaddr < segment->p_memsz)
			return 1;
	}
	return 0;
}

bool memory_is_read_only(uintptr_t address)
{
	const struct extents *extents =
		load_acquire(&is_current) ? load_acquire(&known) : read_extents();
	const struct extent *extent = extents->list;

	for (size_t count = extents->count; count > 1; count -= count / 2)
		extent += extent[count / 2].begin <= address ? count / 2 : 0;
	/* The object may have been closed since, and its addresses given to the heap. */
	return unlikely(extent->begin <= address && address < extent->end) &&
	       dl_iterate_phdr(holds_constant, &address);
}

void read_only_forget(void)
{
	store_relaxed(&is_current, false);
}
