#include "analysis/checks/transfers/unused.h"

/* For each mapping. Beyond it a copy is given the benefit of the doubt. */
#define MOST_UNREAD 16

struct device_use {
	const struct device *device;
	uint64_t running;
	uint64_t last_kernel_end, last_escape; /* Times. */
};

/* A copy to the device, after which no kernel had run when it was last looked at. */
struct unread_copy {
	struct unread_copy *next;
	uint64_t host, size; /* The part that later copies have not overwritten. */
	uint64_t issued;
	bool is_fetched; /* Without it, that fetch would have brought the host other bytes. */
	struct waste waste;
};

static struct device_use *use_of(struct unused *unused, const struct device *device)
{
	return TALLY_GET(&unused->devices, struct device_use, &device);
}

void unused_clear(struct unused *unused)
{
	while (unused->spare) {
		struct unread_copy *spare = unused->spare;

		unused->spare = spare->next;
		g_free(spare);
	}
	tally_clear(&unused->devices);
}

void unused_kernel_begins(struct unused *unused, const struct device *device)
{
	use_of(unused, device)->running++;
}

void unused_kernel_ends(struct unused *unused, const struct operation *kernel)
{
	struct device_use *use = use_of(unused, kernel->device);

	use->running -= MIN(use->running, 1);
	use->last_kernel_end = kernel->thread->process->run->now;
}

void unused_address_escapes(struct unused *unused, const struct device *device, uint64_t time)
{
	use_of(unused, device)->last_escape = time;
}

/* Whether the trace would show it if the mapping's address had escaped or a kernel had run. */
static bool is_fully_recorded(const struct mapping *mapping)
{
	return process_is_whole_since(mapping->process, mapping->has_creation ? mapping->begin : 0);
}

/* `own_kernels` are queued behind the step that is being judged, so they come too late. */
static bool is_idle_since(const struct device_use *use, const struct mapping *mapping,
			  uint64_t time, uint64_t own_kernels)
{
	return use->last_kernel_end < time && use->running <= own_kernels &&
	       use->last_escape < mapping->begin && is_fully_recorded(mapping);
}

static void drop(struct unused *unused, struct unread_copy **link)
{
	struct unread_copy *dropped = *link;

	*link = dropped->next;
	dropped->next = unused->spare;
	unused->spare = dropped;
}

static void remember(struct unused *unused, struct unread_copy copy, struct unread_copy **end)
{
	struct unread_copy *added = unused->spare ?: g_new0(struct unread_copy, 1);

	unused->spare = added->next;
	*added = copy;
	*end = added;
}

static struct unread_copy unread_from(const struct operation *copy, struct site_clause *clause)
{
	return (struct unread_copy){
		.host = copy->host,
		.size = copy->size,
		.issued = copy->issued,
		.waste = {.clause = clause, .bytes = copy->size, .nanoseconds = copy->duration},
	};
}

/* Whether the mapping, its clause and two small numbers say all about it. */
static bool is_plain_fill(const struct operation *copy)
{
	const struct mapping *mapping = copy->mapping;

	return mapping_is_whole(mapping) && copy->host == mapping->host &&
	       copy->size == mapping->size && copy->issued - mapping->begin - 1 < UINT32_MAX &&
	       copy->duration <= UINT32_MAX;
}

static struct unread_copy **open_list(struct unused *unused, const struct mapping *mapping,
				      struct unread_copies *copies)
{
	const struct operation fill = {.issued = mapping->begin + copies->fill_delay,
				       .duration = copies->fill_nanoseconds,
				       .host = mapping->host,
				       .size = mapping->size};

	if (copies->fill_delay)
		remember(unused, unread_from(&fill, copies->fill_clause), &copies->list);
	copies->fill_delay = 0;
	return &copies->list;
}

static void count(struct unused *unused, struct unread_copy *unread, enum waste_form form,
		  const struct site_clause *other, const struct site *release)
{
	unread->waste.form = form;
	unread->waste.other = other;
	unread->waste.released_at = release;
	unread->waste.clause->use.forms[form].avoidable += !unread->is_fetched;
	waste_count(unused->causes, &unread->waste);
}

/* Takes off the part that an overlapping copy covers, if that is at either end. */
static void overwrite(struct unread_copy *unread, const struct operation *copy)
{
	const uint64_t end = add_capped(unread->host, unread->size);
	const uint64_t copy_end = add_capped(copy->host, copy->size);

	if (copy->host <= unread->host) {
		unread->host = MIN(copy_end, end);
		unread->size = end - unread->host;
	} else if (copy_end >= end) {
		unread->size = copy->host - unread->host;
	}
}

/* Returns whether the earlier copy is still to be watched. */
static bool survives(struct unused *unused, struct unread_copy *unread,
		     const struct operation *copy, const struct site_clause *clause)
{
	if (!ranges_overlap(unread->host, unread->size, copy->host, copy->size))
		return true;
	if (copy->direction != DIRECTION_to_device) {
		unread->is_fetched = true;
		return true;
	}
	/* A construct that copies twice is the compiler's doing. */
	if (unread->issued >= copy->thread->construct->begin)
		return false;
	overwrite(unread, copy);
	if (!unread->size)
		count(unused, unread, WASTE_OVERWRITTEN, clause, NULL);
	return unread->size;
}

void unused_copy(struct unused *unused, const struct operation *copy, struct site_clause *clause,
		 struct unread_copies *copies)
{
	struct unread_copy **unread = open_list(unused, copy->mapping, copies);
	const struct device_use *use = use_of(unused, copy->mapping->device);
	const bool is_to_device = copy->direction == DIRECTION_to_device;
	const uint64_t own_kernels = is_to_device && copy->thread->construct->has_launched;
	size_t kept = 0;

	while (*unread) {
		if (is_idle_since(use, copy->mapping, (*unread)->issued, own_kernels) &&
		    survives(unused, *unread, copy, clause)) {
			unread = &(*unread)->next;
			kept++;
		} else {
			drop(unused, unread);
		}
	}
	/* The program has held an associated range's device address all along. */
	if (!is_to_device || !copy->size || kept == MOST_UNREAD ||
	    copy->mapping->kind == MAPPING_associated)
		return;
	if (!kept && is_plain_fill(copy))
		*copies = (struct unread_copies){{.fill_clause = clause},
						 (uint32_t)(copy->issued - copy->mapping->begin),
						 (uint32_t)copy->duration};
	else
		remember(unused, unread_from(copy, clause), unread);
}

/* A crash, or the end of a recording, may have come before the kernel that was to use it. */
static bool has_ended_normally(const struct mapping *mapping)
{
	return mapping->fate == FATE_DELETED ||
	       (mapping->fate == FATE_LIVE && mapping->process->ending == ENDING_NORMAL);
}

void unused_mapping_ends(struct unused *unused, const struct mapping *mapping,
			 struct site_clause *clause, uint64_t allocation_time,
			 struct unread_copies *copies)
{
	struct unread_copy **unread = open_list(unused, mapping, copies);
	const struct device_use *use = use_of(unused, mapping->device);
	const bool is_judged = has_ended_normally(mapping);
	const struct site *release = mapping->fate == FATE_DELETED ? mapping->end_site : NULL;

	for (; *unread; drop(unused, unread)) {
		if (is_judged && is_idle_since(use, mapping, (*unread)->issued, 0))
			count(unused, *unread, WASTE_NEVER_READ, NULL, release);
	}
	if (!is_judged || !clause || !is_idle_since(use, mapping, mapping->begin, 0))
		return;
	clause->use.forms[WASTE_UNUSED_ALLOCATION].avoidable++;
	waste_count(unused->causes, &(struct waste){WASTE_UNUSED_ALLOCATION, clause, NULL,
						    mapping->size, allocation_time, release});
}
