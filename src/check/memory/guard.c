#include "src/check/memory/guard.h"

#include <string.h>
#include <sys/mman.h>

/* Each takes two of the 65,530 memory maps that Linux gives a process by default. */
#define GUARD_LIMIT 4096

/* New pages cost ten times more than copying to them, so a few are kept for the next block. */
#define SPARE_LIMIT 64
#define SPARE_BYTES_LIMIT ((size_t)1 << 30)

#define NARROWEST ((size_t)1 << 20)
#define WIDEST ((size_t)1 << 28)
#define HUGE_PAGE ((size_t)2 << 20)

static struct guard guards[GUARD_LIMIT];
static _Atomic size_t guards_ever_used;
static struct guard *vacant[GUARD_LIMIT];
static size_t vacant_count;
static struct guard *spares[SPARE_LIMIT]; /* Oldest first. */
static size_t spare_count, spare_bytes;

static void *reserve(uintptr_t address, size_t size)
{
	return mmap((void *)address, size, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
}

static bool make_usable(struct range pages)
{
	return !mprotect((void *)pages.begin, range_size(pages), PROT_READ | PROT_WRITE);
}

static bool guard_map(struct guard *guard, size_t size)
{
	/* A length given in elements of 8 bytes, where bytes were meant, still lands inside. */
	size_t width = smaller(NARROWEST + 8 * smaller(size, WIDEST), WIDEST);
	void *begin = reserve(0, size + 2 * width);

	if (begin == MAP_FAILED)
		return false;
	guard->reserved = range_at((uintptr_t)begin, size + 2 * width);
	guard->pages = range_at(guard->reserved.begin + width, size);
	if (size >= HUGE_PAGE)
		madvise((void *)guard->pages.begin, size, MADV_HUGEPAGE);
	if (make_usable(guard->pages))
		return true;
	munmap(begin, range_size(guard->reserved));
	return false;
}

static struct guard *guard_new(size_t size)
{
	if (!vacant_count && guards_ever_used < GUARD_LIMIT)
		vacant[vacant_count++] = &guards[guards_ever_used++];
	if (!vacant_count || !guard_map(vacant[vacant_count - 1], size))
		return NULL;
	return vacant[--vacant_count];
}

static struct guard *spare_take(size_t index)
{
	struct guard *guard = spares[index];

	memmove(&spares[index], &spares[index + 1], (--spare_count - index) * sizeof(*spares));
	spare_bytes -= range_size(guard->pages);
	return guard;
}

static void spare_unmap_oldest(void)
{
	struct guard *guard = spare_take(0);

	munmap((void *)guard->reserved.begin, range_size(guard->reserved));
	vacant[vacant_count++] = guard;
}

static struct guard *spare_of_size(size_t size)
{
	for (size_t index = spare_count; index--;)
		if (range_size(spares[index]->pages) == size)
			return spare_take(index);
	return NULL;
}

struct guard *guard_acquire(struct block *block, size_t size)
{
	size_t whole_pages = round_up(size, PAGE);
	struct guard *guard = spare_of_size(whole_pages);

	if (!guard)
		guard = guard_new(whole_pages);
	if (guard)
		guard->block = block;
	while (!guard && spare_count)
		spare_unmap_oldest();
	return guard;
}

void guard_release(struct guard *guard)
{
	guard->block = NULL;
	guard_repair(guard);
	spares[spare_count++] = guard;
	spare_bytes += range_size(guard->pages);
	while (spare_count == SPARE_LIMIT || spare_bytes > SPARE_BYTES_LIMIT)
		spare_unmap_oldest();
}

struct guard *guard_at(uintptr_t address)
{
	for (struct guard *guard = guards; guard < guards + guards_ever_used; guard++)
		if (guard->block && range_holds(guard->reserved, address) &&
		    !range_holds(guard->pages, address))
			return guard;
	return NULL;
}

bool guard_breach(struct guard *guard, uintptr_t address, int fill)
{
	struct range page = range_pages(range_at(address, 1));

	if (!make_usable(page))
		return false;
	memset((void *)page.begin, fill, PAGE);
	if (address >= guard->pages.end)
		guard->highest = larger(guard->highest, address);
	else
		guard->lowest = guard->lowest ? smaller(guard->lowest, address) : address;
	return true;
}

void guard_repair(struct guard *guard)
{
	if (atomic_exchange(&guard->lowest, 0))
		reserve(guard->reserved.begin, guard->pages.begin - guard->reserved.begin);
	if (atomic_exchange(&guard->highest, 0))
		reserve(guard->pages.end, guard->reserved.end - guard->pages.end);
}
