#include "src/runtime/abi/block_records.h"

/* hsearch's record has the name of the registry's. */
#define entry hsearch_entry
#include <search.h>
#undef entry
#include <stdlib.h>
#include <sys/queue.h>

#include "src/runtime/base/emit.h"
#include "src/util/clock.h"
#include "src/util/numbers.h"

#define HELD_LIMIT 64
#define RELEASED_LIMIT 1024

struct node {
	struct block_record block;
	uint64_t allocation_time;
	bool is_excused;
	TAILQ_ENTRY(node) link;
};

/* Oldest first. */
struct node_list {
	TAILQ_HEAD(, node) nodes;
	size_t count, bytes;
};

atomic_bool block_records_exist;

static struct lock lock;
static void *tree;
static struct node_list live = {.nodes = TAILQ_HEAD_INITIALIZER(live.nodes)};
static struct node_list held = {.nodes = TAILQ_HEAD_INITIALIZER(held.nodes)};
static struct node_list released = {.nodes = TAILQ_HEAD_INITIALIZER(released.nodes)};

/* Only a device with addresses of its own can have the same one as another. */
static int32_t address_space(const struct device *device)
{
	return !device || device->info->provides & OFFTRACE_REQUIRES_UNIFIED_ADDRESS
		       ? HOST_NUMBER
		       : device->number;
}

/* Blocks that overlap are equal. */
static int compare(const void *left, const void *right)
{
	const struct block_record *a = left;
	const struct block_record *b = right;

	return COMPARE(address_space(a->device), address_space(b->device))
		       ?: (a->begin > b->begin + (b->size - 1)) -
				  (b->begin > a->begin + (a->size - 1));
}

static struct node *find(const struct block_record *key)
{
	struct node *const *place = tfind(key, &tree, compare);

	return place ? *place : NULL;
}

static struct node_list *list_of(const struct node *node)
{
	if (!node->block.is_freed)
		return &live;
	return node->block.is_held ? &held : &released;
}

static void enlist(struct node *node)
{
	struct node_list *list = list_of(node);

	TAILQ_INSERT_TAIL(&list->nodes, node, link);
	list->count++;
	list->bytes += node->block.size;
}

static void delist(struct node *node)
{
	struct node_list *list = list_of(node);

	TAILQ_REMOVE(&list->nodes, node, link);
	list->count--;
	list->bytes -= node->block.size;
}

static void forget(struct node *node)
{
	delist(node);
	tdelete(node, &tree, compare);
	free(node);
}

static void set_freed(struct node *node, bool is_held)
{
	if (!is_held && released.count == RELEASED_LIMIT)
		forget(TAILQ_FIRST(&released.nodes));
	delist(node);
	node->block.is_freed = true;
	node->block.is_held = is_held;
	enlist(node);
}

void block_records_add(const struct block_record *block)
{
	struct node *node = must_allocate(1, sizeof(*node));
	struct node *earlier;

	node->block = *block;
	node->allocation_time = clock_now();
	lock_acquire(&lock);
	/* Even a live one: the program may have freed that through CUDA. */
	while ((earlier = find(block)))
		forget(earlier);
	tsearch(node, &tree, compare);
	enlist(node);
	store_relaxed(&block_records_exist, true);
	lock_release(&lock);
}

bool block_records_find(const struct device *device, uintptr_t address, struct block_record *found)
{
	const struct block_record key = {address, 1, .device = (struct device *)device};

	if (!load_relaxed(&block_records_exist))
		return false;
	lock_acquire(&lock);

	const struct node *node = find(&key);

	if (node)
		*found = node->block;
	lock_release(&lock);
	return node;
}

bool block_records_free(const struct block_record *block)
{
	lock_acquire(&lock);

	struct node *node = find(block);
	const bool was_live = node && !node->block.is_freed;

	if (was_live) {
		node->block.freed_at = block->freed_at;
		set_freed(node, block->is_held);
	}
	lock_release(&lock);
	return was_live;
}

static bool take_beyond(size_t count, size_t bytes, struct block_record *taken)
{
	lock_acquire(&lock);

	struct node *node =
		held.count > count || held.bytes > bytes ? TAILQ_FIRST(&held.nodes) : NULL;

	if (node) {
		set_freed(node, false);
		*taken = node->block;
	}
	lock_release(&lock);
	return node;
}

bool block_records_take_held(struct block_record *taken)
{
	return take_beyond(0, 0, taken);
}

bool block_records_take_excess(struct block_record *taken)
{
	return take_beyond(HELD_LIMIT, HELD_BYTES_LIMIT, taken);
}

void block_records_excuse(const struct block_record *block)
{
	lock_acquire(&lock);

	struct node *node = find(block);

	if (node)
		node->is_excused = true;
	lock_release(&lock);
}

void block_records_excuse_device(const struct device *device)
{
	struct node *node;

	lock_acquire(&lock);
	TAILQ_FOREACH(node, &live.nodes, link)
	node->is_excused |= node->block.device == device;
	lock_release(&lock);
}

struct leftovers {
	struct event_blocks_left *sites;
	size_t count;
};

static void count_leftover(struct leftovers *left, const struct node *node)
{
	const struct block_record *block = &node->block;
	size_t i = 0;

	while (i < left->count && (left->sites[i].site != block->allocated_at ||
				   left->sites[i].device != block->device->number))
		i++;
	if (i == left->count) {
		left->sites = must_resize(left->sites, ++left->count, sizeof(*left->sites));
		left->sites[i] =
			(struct event_blocks_left){.header.type = EVENT_blocks_left,
						   .device = block->device->number,
						   .site = block->allocated_at,
						   .age = clock_now() - node->allocation_time};
	}
	left->sites[i].count++;
	left->sites[i].size += block->size;
}

void block_records_dump(void)
{
	struct leftovers left = {0};
	const struct node *node;

	if (!LISTENING(blocks_left))
		return;
	lock_acquire(&lock);
	TAILQ_FOREACH(node, &live.nodes, link)
	{
		if (node->block.device && node->block.kind != MEMORY_host && !node->is_excused)
			count_leftover(&left, node);
	}
	lock_release(&lock);
	for (size_t i = 0; i < left.count; i++)
		emit(&left.sites[i].header);
	free(left.sites);
}

/* What a child inherits is its parent's to free. */
void block_records_at_fork(enum fork_stage stage)
{
	struct node *node;

	if (stage == FORK_CHILD) {
		TAILQ_FOREACH(node, &live.nodes, link)
		node->is_excused = true;
	}
	lock_at_fork(&lock, stage);
}
