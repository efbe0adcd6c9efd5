/*
 * So that threads on separate data do not queue, each megabyte of addresses belongs to one of 64
 * shards, and a mapping is in the shard of every megabyte that it touches. A thread also remembers
 * its last hits, and finds those again with no lock but the mapping's own.
 */
#include "src/runtime/mapping/mapping_table.h"

#include "src/runtime/base/pointer_map.h"
#include "src/runtime/mapping/range_index.h"

#define SHARD_BITS 6
#define SHARD_COUNT (1 << SHARD_BITS)
#define GRANULE_BITS 20
#define ALL_SHARDS UINT64_MAX

#define FOR_EACH_SHARD(shard, table, mask) \
	for (uint64_t rest = (mask); \
	     rest && ((shard) = &(table)->shards[__builtin_ctzll(rest)], true); rest &= rest - 1)

struct shard {
	struct lock lock;
	struct range_index index;
} __attribute__((aligned(CACHE_LINE)));

struct table {
	struct shard shards[SHARD_COUNT];
	atomic_uint offset_mappings; /* Those whose base lies before their begin. */
};

static struct table tables[MAX_DEVICES];
static _Atomic uint64_t last_id;

static inline uint64_t shard_bit(uintptr_t granule)
{
	return UINT64_C(1) << (scatter(granule) >> (64 - SHARD_BITS));
}

static inline uint64_t shards_of(uintptr_t begin, uintptr_t end)
{
	const uintptr_t last = (end - 1) >> GRANULE_BITS;
	uint64_t mask = shard_bit(last);

	for (uintptr_t granule = begin >> GRANULE_BITS; granule < last && mask != ALL_SHARDS;
	     granule++)
		mask |= shard_bit(granule);
	return mask;
}

static inline void lock_shards(struct table *table, uint64_t mask)
{
	struct shard *shard;

	FOR_EACH_SHARD(shard, table, mask)
	lock_acquire(&shard->lock);
}

static inline void unlock_shards(struct table *table, uint64_t mask)
{
	struct shard *shard;

	FOR_EACH_SHARD(shard, table, mask)
	lock_release(&shard->lock);
}

/* The lowest mapping of these shards that ends after `address`. */
static inline struct mapping *first_beyond(struct table *table, uint64_t mask, uintptr_t address)
{
	struct mapping *lowest = NULL;
	struct shard *shard;

	FOR_EACH_SHARD(shard, table, mask)
	{
		const struct neighbours near = range_index_around(&shard->index, address);

		if (near.before)
			__builtin_prefetch((const char *)near.before + CACHE_LINE);
		if (near.before && near.before->end > address)
			return near.before;
		if (near.after && (!lowest || near.after->begin < lowest->begin))
			lowest = near.after;
	}
	return lowest;
}

static inline struct mapping *find_overlap(struct table *table, uintptr_t begin, uintptr_t end)
{
	const uint64_t mask = shards_of(begin, end);

	lock_shards(table, mask);

	struct mapping *mapping = first_beyond(table, mask, begin);

	if (mapping && mapping->begin < end)
		lock_acquire(&mapping->lock);
	else
		mapping = NULL;
	unlock_shards(table, mask);
	return mapping;
}

/* After map(p[2:4]), a kernel that uses `p` has to get a pointer to before the section. */
static COLD struct mapping *find_by_base(struct table *table, uintptr_t address)
{
	lock_shards(table, ALL_SHARDS);

	struct mapping *mapping = first_beyond(table, ALL_SHARDS, address);

	if (mapping && mapping->base <= address)
		lock_acquire(&mapping->lock);
	else
		mapping = NULL;
	unlock_shards(table, ALL_SHARDS);
	return mapping;
}

static inline bool lock_if_it_holds(struct mapping *mapping, const struct device *device,
				    uintptr_t address)
{
	lock_acquire(&mapping->lock);
	if (mapping->id && mapping->device == device && mapping->begin <= address &&
	    address < mapping->end)
		return true;
	lock_release(&mapping->lock);
	return false;
}

struct mapping *table_find(struct thread *thread, struct device *device, uintptr_t begin,
			   size_t size)
{
	struct table_hit *hit = &thread->hits[(scatter(begin) >> 56) % THREAD_HIT_COUNT];

	if (hit->address == begin && hit->mapping && lock_if_it_holds(hit->mapping, device, begin))
		return hit->mapping;
	/* Such as (void *)-1, used as a marker. */
	if (unlikely(begin == UINTPTR_MAX))
		return NULL;

	struct table *table = &tables[device->number];
	struct mapping *mapping = find_overlap(table, begin, begin + (size ? size : 1));

	if (mapping || hit->address == begin)
		*hit = (struct table_hit){begin, mapping};
	if (!mapping && !size && begin && load_relaxed(&table->offset_mappings))
		return find_by_base(table, begin);
	return mapping;
}

static uint64_t give_id(struct mapping *mapping)
{
	const uint64_t id = atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;

	lock_acquire(&mapping->lock);
	mapping->id = id;
	lock_release(&mapping->lock);
	return id;
}

uint64_t table_insert(struct mapping *mapping)
{
	struct table *table = &tables[mapping->device->number];
	const uint64_t mask = shards_of(mapping->begin, mapping->end);
	struct shard *shard;
	uint64_t id = 0;

	lock_shards(table, mask);

	const struct mapping *next = first_beyond(table, mask, mapping->begin);

	if (!next || next->begin >= mapping->end) {
		FOR_EACH_SHARD(shard, table, mask)
		range_index_insert(&shard->index, mapping->begin, mapping);
		if (mapping->base < mapping->begin)
			table->offset_mappings++;
		id = give_id(mapping);
	}
	unlock_shards(table, mask);
	return id;
}

void table_remove(struct mapping *mapping)
{
	struct table *table = &tables[mapping->device->number];
	const uint64_t mask = shards_of(mapping->begin, mapping->end);
	struct shard *shard;

	lock_shards(table, mask);
	FOR_EACH_SHARD(shard, table, mask)
	range_index_remove(&shard->index, mapping->begin);
	if (mapping->base < mapping->begin)
		table->offset_mappings--;
	lock_acquire(&mapping->lock);
	mapping->id = 0;
	unlock_shards(table, mask);
}

void tables_at_fork(enum fork_stage stage)
{
	for (int32_t number = 0; device_by_number(number); number++) {
		if (stage == FORK_PREPARE)
			lock_shards(&tables[number], ALL_SHARDS);
		else
			unlock_shards(&tables[number], ALL_SHARDS);
	}
}
