#include "src/runtime/observers/ledger.h"

/* The registry has a struct entry too. */
#define entry hsearch_entry
#include <search.h>
#undef entry
#include <stdlib.h>

#include "src/runtime/observers/current.h"

struct node {
	struct ledger_row row; /* First, so that a row serves as a key. */
	const struct construct *deleter;
	struct node *next_deleted;
};

static struct lock lock;
static void *tree;

/* The latest first, so those of a nested construct lead. */
static THREAD_LOCAL struct node *deleted;

static int compare_ids(const void *left, const void *right)
{
	const struct ledger_row *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

/* With the lock held. */
static struct node *find_node(uint64_t id)
{
	struct node **found = tfind(&(struct ledger_row){.id = id}, &tree, compare_ids);

	return found ? *found : NULL;
}

static void add_row(struct ledger_row row)
{
	struct node *node = must_allocate(1, sizeof(*node));

	node->row = row;
	lock_acquire(&lock);

	struct node **place = tsearch(node, &tree, compare_ids);
	const bool is_added = place && *place == node;

	lock_release(&lock);
	if (!is_added)
		free(node);
}

struct ledger_row ledger_row_of(const struct mapping *mapping)
{
	return (struct ledger_row){
		.id = mapping->id,
		.device = mapping->device->number,
		.kind = mapping->kind,
		.host = mapping->begin,
		.device_address = mapping->device_begin,
		.size = mapping->end - mapping->begin,
		.count = mapping->count,
		.hold = mapping->hold,
		.variable = mapping->variable,
		.entry = mapping->entry,
	};
}

static void add_mapping(const struct mapping *mapping, void *unused)
{
	(void)unused;
	add_row(ledger_row_of(mapping));
}

void ledger_catch_up(void)
{
	mappings_visit(add_mapping, NULL);
}

static void add_created(const struct event_map_create *created)
{
	const bool is_held = created->type & MAP_HOLD;

	add_row((struct ledger_row){
		.id = created->mapping,
		.device = current_device(),
		.kind = created->kind,
		.host = created->host,
		.device_address = created->device_address,
		.size = created->size,
		.count = !is_held,
		.hold = is_held,
		.variable = created->variable,
	});
}

static void add_global(const struct event_global_bound *bound)
{
	add_row((struct ledger_row){
		.id = bound->mapping,
		.device = bound->device,
		.kind = MAPPING_global,
		.host = bound->host,
		.device_address = bound->device_address,
		.size = bound->size,
		.entry = bound->entry,
	});
}

static void set_counts(uint64_t id, enum count_change change, uint32_t count, uint32_t hold)
{
	lock_acquire(&lock);

	struct node *node = find_node(id);

	if (node) {
		node->row.count = count;
		node->row.hold = hold;
	}
	if (node && change == CHANGE_deleted) {
		node->deleter = current();
		node->next_deleted = deleted;
		deleted = node;
	}
	lock_release(&lock);
}

void ledger_apply(const struct event *event)
{
	const struct event_map_enter *entered = EVENT_AS(map_enter, event);
	const struct event_map_exit *left = EVENT_AS(map_exit, event);

	if (event->type == EVENT_map_create)
		add_created(EVENT_AS(map_create, event));
	else if (event->type == EVENT_global_bound && EVENT_AS(global_bound, event)->mapping)
		add_global(EVENT_AS(global_bound, event));
	else if (event->type == EVENT_map_enter)
		set_counts(entered->mapping, entered->change, entered->count, entered->hold);
	else if (event->type == EVENT_map_exit)
		set_counts(left->mapping, left->change, left->count, left->hold);
}

struct ledger_row ledger_find(uint64_t id)
{
	lock_acquire(&lock);

	const struct node *node = find_node(id);
	const struct ledger_row row = node ? node->row : (struct ledger_row){0};

	lock_release(&lock);
	return row;
}

/* Takes the construct's nodes off the thread's list, in the order of their deletion. */
static struct node *take_deleted(void)
{
	struct node *taken = NULL;

	while (deleted && deleted->deleter == current()) {
		struct node *node = deleted;

		deleted = node->next_deleted;
		node->next_deleted = taken;
		taken = node;
	}
	return taken;
}

void ledger_settle(void (*removed)(const struct ledger_row *row))
{
	for (struct node *node = take_deleted(), *next; node; node = next) {
		next = node->next_deleted;
		lock_acquire(&lock);
		tdelete(node, &tree, compare_ids);
		lock_release(&lock);
		removed(&node->row);
		free(node);
	}
}

void ledger_at_fork(enum fork_stage stage)
{
	lock_at_fork(&lock, stage);
}
