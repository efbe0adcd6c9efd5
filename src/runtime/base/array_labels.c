#include "src/runtime/base/array_labels.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct span {
	uintptr_t begin, end;
};

struct array_label {
	struct span address; /* One byte. */
	uint32_t name;
	bool is_lasting;
	struct label_holder first; /* Its `site` is NULL until a mapping has had the name. */
};

atomic_bool array_labels_exist;

static struct lock lock;
static void *labels;

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->begin >= b->end) - (a->end <= b->begin);
}

/* The lowest in the range, or NULL. */
static struct array_label *find(uintptr_t begin, uintptr_t end)
{
	struct array_label *lowest = NULL, **found;

	while (begin < end && (found = tfind(&(struct span){begin, end}, &labels, compare_spans))) {
		lowest = *found;
		end = lowest->address.begin;
	}
	return lowest;
}

/* The caller frees it once the lock is released: under --check-data, free may lead back here. */
static struct array_label *take_out(uintptr_t begin, uintptr_t end)
{
	lock_acquire(&lock);

	struct array_label *label = find(begin, end);

	if (label)
		tdelete(label, &labels, compare_spans);
	lock_release(&lock);
	return label;
}

void array_labels_forget(uintptr_t begin, uintptr_t end)
{
	struct array_label *label;

	while (load_relaxed(&array_labels_exist) && (label = take_out(begin, end)))
		free(label);
}

void array_label_set(uintptr_t address, uint32_t name, const struct label_holder *holder,
		     bool is_lasting)
{
	array_labels_forget(address, address + 1);
	if (!name)
		return;

	struct array_label *label = must_allocate(1, sizeof(*label));

	*label = (struct array_label){{address, address + 1}, name, is_lasting, {0}};
	if (holder)
		label->first = *holder;
	lock_acquire(&lock);

	struct array_label *const *kept = tsearch(label, &labels, compare_spans);
	const bool is_kept = kept && *kept == label;

	lock_release(&lock);
	store_relaxed(&array_labels_exist, true);
	if (!is_kept)
		free(label);
}

/* `a[0:5]` and `a[5:5]` are, if they have one declaration. */
static bool is_same_variable(const struct site *a, const struct site *b)
{
	const size_t stem = strcspn(a->name, "[");

	return a->line == b->line && a->column == b->column && !strcmp(a->file, b->file) &&
	       stem == strcspn(b->name, "[") && !strncmp(a->name, b->name, stem);
}

/*
 * A directive in a wrapper maps many arrays as one variable: only its callers and sizes differ. An
 * array has other names in the functions that it is passed to, but seldom two in one function.
 */
static bool is_same_array(const struct label_holder *first, const struct label_holder *next)
{
	const bool is_inside = next->begin >= first->begin && next->end <= first->end;
	const bool is_same_range = next->begin == first->begin && next->end == first->end;

	if (site_bare(first->site) == site_bare(next->site) &&
	    is_same_variable(first->variable, next->variable))
		return first->site == next->site && (is_same_range || !first->site->bare);
	if (first->variable->id && is_same_variable(first->variable, next->variable))
		return true;
	return is_inside &&
	       (!*first->site->name || strcmp(first->site->name, next->site->name) != 0);
}

static uint32_t name_for(const struct label_holder *holder, bool is_mapping)
{
	uint32_t name = 0;

	lock_acquire(&lock);

	struct array_label *label =
		find(holder->begin, holder->end) ?: find(holder->base, holder->base + 1);

	if (label &&
	    (label->is_lasting || !label->first.site || is_same_array(&label->first, holder)))
		name = label->name;
	if (label && !label->first.site && is_mapping)
		label->first = *holder;
	lock_release(&lock);
	return name;
}

uint32_t array_label_take(const struct label_holder *holder)
{
	return name_for(holder, true);
}

uint32_t array_label_peek(const struct label_holder *section)
{
	return name_for(section, false);
}

void array_labels_at_fork(enum fork_stage stage)
{
	lock_at_fork(&lock, stage);
}
