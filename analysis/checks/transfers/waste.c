#include "analysis/checks/transfers/waste.h"

#include "analysis/util/words.h"

#define MOST_SITES 16
/* Mapping less than this anew is no news, unless it takes time: the runtime caches the blocks. */
#define NOTABLE_REMAPPING 1000000

struct site_list {
	size_t count;
	const struct site *sites[MOST_SITES];
};

struct cause {
	struct cause_key {
		uint64_t form;
		const struct site *variable;
		const struct site *site; /* Only where the variable is unknown. */
	} key;
	uint64_t count, bytes, nanoseconds, longest;
	struct site_list sites, others, releases;
};

/* A message follows the variable's name. In a fix, @ stands for the name. */
static const struct wording {
	const char *id, *message, *role, *other_role, *fix;
} wordings[] = {
	[WASTE_REPEATED_ALLOCATION] =
		{"repeated-allocation", "is allocated on the device and freed again and again",
		 "allocated again here", "allocated here",
		 "map it once around these constructs, with target data map(alloc: @); move the copies that it needs to that clause or to target update"},
	[WASTE_UNUSED_ALLOCATION] =
		{"unused-allocation", "is mapped, and no kernel runs while it lives", "mapped here",
		 "released here",
		 "remove @ from the map clause, or map it where a kernel needs it"},
	[WASTE_OVERWRITTEN] =
		{"unused-transfer",
		 "is copied to the device and overwritten before any kernel runs", "copied here",
		 "overwritten here",
		 "drop the first copy: write map(alloc: @) for its map(to:), or remove its target update"},
	[WASTE_NEVER_READ] = {"unused-transfer",
			      "is copied to the device, and no kernel runs before it is gone",
			      "copied here", "released here",
			      "remove the copy of @, or move it before the kernel that needs it"},
	[WASTE_SENT_AGAIN] =
		{"duplicate-transfer", "is sent to the device again with the same bytes",
		 "sent again here", "sent here",
		 "send it once, with target data map(to: @) around these constructs, and update it only when it changes; if the copy resets what a kernel changed, reset it in a kernel"},
	[WASTE_FETCHED_AGAIN] =
		{"duplicate-transfer", "is fetched again with the same bytes", "fetched again here",
		 "fetched here",
		 "fetch @ only after a kernel has changed it; elsewhere drop the from"},
	[WASTE_CAME_BACK] = {"round-trip", "comes back from the device unchanged",
			     "fetched unchanged here", "sent here",
			     "if no kernel writes it, use map(to: @) and drop the from"},
	[WASTE_SENT_BACK] =
		{"round-trip", "is fetched and then sent back unchanged",
		 "sent back unchanged here", "fetched here",
		 "keep it on the device, with target data map(tofrom: @) around these constructs; use target update from where the host reads it"},
};

static bool site_list_has(const struct site_list *list, const struct site *site)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->sites[i] == site)
			return true;
	}
	return false;
}

static void site_list_add(struct site_list *list, const struct site *site)
{
	if (site && list->count < MOST_SITES && !site_list_has(list, site))
		list->sites[list->count++] = site;
}

void waste_count(struct tally *causes, const struct waste *waste)
{
	const struct cause_key key = {waste->form, waste->variable,
				      waste->variable->id ? NULL : waste->site};
	struct cause *cause = TALLY_GET(causes, struct cause, &key);

	cause->count++;
	cause->bytes = add_capped(cause->bytes, waste->bytes);
	cause->nanoseconds = add_capped(cause->nanoseconds, waste->nanoseconds);
	cause->longest = MAX(cause->longest, waste->nanoseconds);
	site_list_add(&cause->sites, waste->site);
	site_list_add(&cause->others, waste->other);
	site_list_add(&cause->releases, waste->freed_at);
}

/*
 * One copy of a scalar during which the thread lost its CPU can outlast all copies of an array. So
 * where the longest took more than the others together, it counts as their mean.
 */
static uint64_t steady_time(const struct cause *cause)
{
	const uint64_t others = cause->nanoseconds - cause->longest;

	if (cause->count < 4 || cause->longest <= others)
		return cause->nanoseconds;
	return others + others / (cause->count - 1);
}

static void add_locations(struct finding *finding, const struct cause *cause,
			  const struct wording *wording)
{
	const bool other_is_later =
		finding_is(finding, "unused-allocation") || finding_is(finding, "unused-transfer");
	const bool is_repeat = finding_is(finding, "repeated-allocation") ||
			       finding_is(finding, "duplicate-transfer");

	for (size_t i = 0; i < cause->others.count && !other_is_later; i++) {
		if (!is_repeat || !site_list_has(&cause->sites, cause->others.sites[i]))
			finding_add_site(finding, cause->others.sites[i], "%s",
					 wording->other_role);
	}
	for (size_t i = 0; i < cause->sites.count; i++)
		finding_add_site(finding, cause->sites.sites[i], "%s", wording->role);
	for (size_t i = 0; i < cause->others.count && other_is_later; i++)
		finding_add_site(finding, cause->others.sites[i], "%s", wording->other_role);
	for (size_t i = 0; i < cause->releases.count; i++)
		finding_add_site(finding, cause->releases.sites[i], "freed here");
}

static struct finding *cause_to_finding(const struct cause *cause)
{
	const struct wording *wording = &wordings[cause->key.form];
	const struct site *variable = cause->key.variable;
	const char *name = *variable->name ? variable->name : NULL;
	struct finding *finding = finding_new(wording->id, variable->process, cause->sites.sites[0],
					      name, "%s %s", name ?: "a block", wording->message);
	g_autoptr(GString) fix = g_string_new(wording->fix);

	g_string_replace(fix, "@", name ?: "...", 0);
	finding_set_fix(finding, "%s", fix->str);
	add_locations(finding, cause, wording);
	finding->count = cause->count;
	finding->bytes = cause->bytes;
	finding->nanoseconds = steady_time(cause);
	finding->cause = cause->key.form;
	return finding;
}

static void state_saving(struct finding *finding, const struct waste_scale *scale)
{
	const bool is_allocation = finding_is(finding, "repeated-allocation") ||
				   finding_is(finding, "unused-allocation");
	const uint64_t all_bytes = is_allocation ? scale->allocated_bytes : scale->copied_bytes;
	const bool is_slight = (finding_is(finding, "repeated-allocation") &&
				finding->bytes < NOTABLE_REMAPPING) ||
			       is_under_one_percent(finding->bytes, all_bytes);
	g_autofree char *message = finding->message;

	finding->message = g_strdup_printf(
		"%s, wasting %s of %s%s%s in all", message, BYTES_TEXT(finding->bytes),
		is_allocation ? "allocation" : "copying", finding->nanoseconds ? " and " : "",
		finding->nanoseconds ? DURATION_TEXT(finding->nanoseconds) : "");
	finding->is_minor =
		is_slight && is_under_one_percent(finding->nanoseconds, scale->nanoseconds);
}

/* The savings are stated last, when the findings of all ranks have merged. */
void waste_report(const struct tally *causes, const struct waste_scale *scale,
		  struct report *report)
{
	const unsigned first = report->findings->len;

	TALLY_FOR_EACH(const struct cause, cause, causes)
		report_add_finding(report, cause_to_finding(cause));
	for (unsigned i = first; i < report->findings->len; i++)
		state_saving(report->findings->pdata[i], scale);
}
