#include "analysis/checks/blocks/bad_uses.h"

#include "analysis/util/words.h"

/* One place's fault with the blocks of one other place. */
struct bad_use {
	struct bad_use_key {
		uint64_t fault, use, site, allocated_at, variable, global;
	} key;
	struct event_bad_address event; /* The first of the most certain. */
	uint32_t argument;
	uint64_t count;
};

/* A finding in the making. */
struct story {
	const struct event_bad_address *event;
	struct process *process;
	const char *variable; /* Or NULL. */
	char *block;	      /* "grid[0:n]", "a block of 8.0 kB" */
	char *user;	      /* "omp_target_memcpy copied to", "a kernel used" */
};

static int certainty(const struct event_bad_address *event)
{
	return event->unsure ? 0 : event->use == USE_argument ? 1 : 2;
}

void bad_uses_take(struct tally *uses, const struct step *step)
{
	const struct event_bad_address *event = EVENT_AS(bad_address, step->event);
	/* A kernel's access proves what its argument had suggested. */
	const struct bad_use_key key = {
		event->fault,	 event->use == USE_argument ? USE_kernel : event->use,
		event->site,	 event->allocated_at,
		event->variable, event->global};

	if (event->fault > ADDRESS_no_block || event->use > USE_clause)
		return;

	struct bad_use *use = TALLY_GET(uses, struct bad_use, &key);

	if (!use->count || certainty(event) > certainty(&use->event)) {
		use->event = *event;
		use->count = 0;
	}
	use->count += certainty(event) == certainty(&use->event);
	use->argument = use->argument ?: event->argument;
}

#define DEVICE_TEXT(number) device_text(&TEXT_ON_STACK(32), number)
static const char *device_text(struct text *text, int32_t number)
{
	if (number == HOST_NUMBER)
		text_add(text, "the host");
	else
		text_add(text, "device %d", number);
	return text->bytes;
}

#define NUMBER_TEXT(number) number_text(&TEXT_ON_STACK(32), number)
static const char *number_text(struct text *text, int32_t number)
{
	if (number == HOST_NUMBER)
		text_add(text, "omp_get_initial_device()");
	else
		text_add(text, "%d", number);
	return text->bytes;
}

static const struct site *site_at(const struct story *story, uint32_t id)
{
	return process_site(story->process, id);
}

static const char *find_variable(struct process *process, const struct bad_use *use)
{
	const struct site *variable = process_site(process, use->event.variable ?: use->argument);

	if (use->event.global)
		return process_entry(process, use->event.global)->name;
	return *variable->name ? variable->name : NULL;
}

static char *describe_block(const struct story *story)
{
	const struct event_bad_address *event = story->event;
	const char *size = BYTES_TEXT(event->block_size);

	if (event->is_mapping && story->variable)
		return g_strdup_printf("the device's copy of %s", story->variable);
	if (event->is_mapping)
		return g_strdup_printf("the device's copy of a section of %s", size);
	return story->variable && event->use != USE_destination && event->use != USE_source
		       ? g_strdup_printf("the block of %s", story->variable)
		       : g_strdup_printf("a block of %s", size);
}

static char *describe_user(const struct event_bad_address *event)
{
	static const char *const verbs[] = {[USE_free] = "was given",
					    [USE_destination] = "was to write to",
					    [USE_source] = "was to read",
					    [USE_association] = "was given",
					    [USE_clause] = "copied"};

	if (event->use == USE_host)
		return g_strdup("host code touched");
	if (event->use == USE_kernel || event->use == USE_argument)
		return g_strdup_printf("a kernel on %s %s", DEVICE_TEXT(event->device),
				       event->use == USE_kernel ? "used" : "was given");
	return g_strdup_printf("%s %s", construct_name(event->construct), verbs[event->use]);
}

#define FINDING(story, id, ...) \
	finding_new(id, (story)->process, site_at(story, (story)->event->site), (story)->variable, \
		    __VA_ARGS__)

static struct finding *tell_use_after_free(const struct story *story)
{
	const struct event_bad_address *event = story->event;
	struct finding *finding =
		FINDING(story, "device-use-after-free", "%s %s after %s%s", story->user,
			story->block, event->is_mapping ? "its mapping had ended" : "it was freed",
			event->unsure ? ", and may use it" : "");

	if (event->is_mapping)
		finding_set_fix(finding,
				"keep %s mapped until after this use, or map it again and "
				"take its new device address",
				story->variable ?: "the data");
	else
		finding_set_fix(finding,
				"move the omp_target_free at %s after the last use, and after "
				"a taskwait if that is deferred",
				site_at(story, event->freed_at)->place);
	return finding;
}

static struct finding *tell_second_free(const struct story *story)
{
	struct finding *finding =
		FINDING(story, "invalid-device-free", "%s was freed twice", story->block);

	finding_set_fix(finding,
			"free it once: set the pointer to NULL after the free, and let only "
			"one copy of the pointer own the block");
	return finding;
}

static struct finding *tell_foreign_free(const struct story *story)
{
	const struct event_bad_address *event = story->event;
	const char *id = "invalid-device-free";
	struct finding *finding;

	if (!event->block) {
		finding =
			FINDING(story, id, "%s an address that did not come from omp_target_alloc",
				story->user);
		finding_set_fix(finding, "pass the pointer that omp_target_alloc returned, once; "
					 "other memory goes back to its own allocator");
	} else if (event->is_mapping) {
		finding = FINDING(story, id, "%s %s, which only the runtime may free", story->user,
				  story->block);
		finding_set_fix(finding, "remove this call: %s",
				event->global ? "a declare target variable is never freed"
					      : "the end of the mapping frees the storage");
	} else {
		finding = FINDING(story, id, "%s an address %s into %s", story->user,
				  COUNT_TEXT(event->offset, "byte"), story->block);
		finding_set_fix(finding,
				"keep the pointer that omp_target_alloc returned, and free "
				"that");
	}
	return finding;
}

static struct finding *tell_wrong_device(const struct story *story)
{
	const struct event_bad_address *event = story->event;
	const bool is_kernel = event->use == USE_kernel || event->use == USE_argument;
	struct finding *finding =
		is_kernel ? FINDING(story, "wrong-device", "%s %s, which is on %s%s", story->user,
				    story->block, DEVICE_TEXT(event->owner),
				    event->unsure ? ", and may use it" : "")
			  : FINDING(story, "wrong-device", "%s %s as memory of %s, but it is on %s",
				    story->user, story->block, DEVICE_TEXT(event->device),
				    DEVICE_TEXT(event->owner));

	if (is_kernel)
		finding_set_fix(finding, "%s %s on %s, or run the region where its data is",
				event->is_mapping ? "map" : "allocate",
				story->variable ?: "the data", DEVICE_TEXT(event->device));
	else
		finding_set_fix(finding, "give %s as the %s", NUMBER_TEXT(event->owner),
				event->use == USE_destination
					? "destination's device number, which comes first"
				: event->use == USE_source
					? "source's device number, which comes second"
					: "device number");
	return finding;
}

static struct finding *tell_use_on_host(const struct story *story)
{
	const struct event_bad_address *event = story->event;
	struct finding *finding = FINDING(
		story, "device-pointer-on-host", "%s %s%s, which is memory of %s; that %s on a GPU",
		story->user, story->block, event->use == USE_clause ? " as host data" : "",
		DEVICE_TEXT(event->owner), event->use == USE_clause ? "can fail" : "faults");

	if (event->use == USE_clause)
		finding_set_fix(finding,
				"name the pointer in is_device_ptr, and not in a map clause");
	else if (event->is_mapping)
		finding_set_fix(finding,
				"use the host's own %s, with a target update, or do this in a "
				"target region",
				story->variable ?: "data");
	else
		finding_set_fix(finding, "copy the bytes with omp_target_memcpy, or do this in a "
					 "target region with is_device_ptr");
	return finding;
}

static struct finding *tell_overrun(const struct story *story)
{
	const struct event_bad_address *event = story->event;
	const bool is_before = (int64_t)event->offset < 0;
	const uint64_t excess =
		is_before ? -event->offset
			  : add_capped(event->offset, event->size) - event->block_size;
	struct finding *finding =
		FINDING(story, "section-overrun", "%s %s that %s %s %s %s",
			event->use == USE_source	? "the source of a copy is"
			: event->use == USE_destination ? "the destination is"
							: "the associated range is",
			COUNT_TEXT(event->size, "byte"), is_before ? "start" : "end",
			COUNT_TEXT(excess, "byte"), is_before ? "before" : "past", story->block);

	finding_set_fix(finding, "%s: keep them within the %s, or %s more",
			event->construct == CONSTRUCT_omp_target_memcpy_rect
				? "the volume, offsets and dimensions count elements"
				: "the length and the offset count bytes",
			COUNT_TEXT(event->block_size, "byte"),
			event->is_mapping ? "map" : "allocate");
	return finding;
}

static struct finding *tell(const struct story *story)
{
	const enum address_use use = story->event->use;

	switch (story->event->fault) {
	case ADDRESS_freed:
		return use == USE_free ? tell_second_free(story) : tell_use_after_free(story);
	case ADDRESS_other_device:
		return use == USE_host || use == USE_clause ? tell_use_on_host(story)
							    : tell_wrong_device(story);
	case ADDRESS_overrun:
		return tell_overrun(story);
	default:
		return tell_foreign_free(story);
	}
}

static void add_history(struct finding *finding, const struct story *story)
{
	const struct event_bad_address *event = story->event;

	if (event->allocated_at)
		finding_add_site(finding, site_at(story, event->allocated_at), "%s here on %s (%s)",
				 event->is_mapping ? "mapped" : "allocated",
				 DEVICE_TEXT(event->owner), BYTES_TEXT(event->block_size));
	if (event->freed_at)
		finding_add_site(finding, site_at(story, event->freed_at), "%s here",
				 event->is_mapping ? "unmapped" : "freed");
}

static void add_use(struct finding *finding, const struct story *story)
{
	const struct event_bad_address *event = story->event;
	const struct site *site = site_at(story, event->site);

	if (event->use == USE_argument)
		finding_add_site(finding, site, "passed to this region");
	else if (event->use == USE_kernel)
		finding_add_site(finding, site, "used by this region");
	else if (event->use == USE_host)
		finding_add_site(finding, site, "the host touched offset %" G_GINT64_FORMAT,
				 (int64_t)event->offset);
	else if (event->construct <= CONSTRUCT_update)
		finding_add_site(finding, site, "copied here");
	else
		finding_add_site(finding, site, "%s %s here", construct_name(event->construct),
				 site->process->is_observed ? "was called" : "failed");
	if (event->statement)
		finding_add_site(finding, site_at(story, event->statement),
				 "this statement touched offset %" G_GINT64_FORMAT,
				 (int64_t)event->offset);
}

void bad_uses_report(const struct tally *uses, struct process *process, struct report *report)
{
	TALLY_FOR_EACH(const struct bad_use, use, uses) {
		struct story story = {&use->event, process,
				      .variable = find_variable(process, use)};

		story.block = describe_block(&story);
		story.user = describe_user(&use->event);

		struct finding *finding = tell(&story);

		add_history(finding, &story);
		add_use(finding, &story);
		if (use->event.unsure)
			finding->severity = SEVERITY_NOTE;
		finding->count = use->count;
		finding->cause = use->key.use;
		report_add_finding(report, finding);
		g_free(story.block);
		g_free(story.user);
	}
}
