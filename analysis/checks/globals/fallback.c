/* host-fallback: regions that were meant for a device ran on the host. */
#include <string.h>

#include "analysis/checks/globals/state.h"
#include "analysis/util/words.h"

#define NAMED_REGION_LIMIT 8

struct fallback {
	const struct site *site;
	const struct entry *kernel;
};

/* Why a plugin, or with `image` an image on its device, was of no use. The strings are interned. */
struct refusal {
	const char *plugin;
	const struct image *image;
	const char *architecture, *reason;
};

void fallback_add_refusal(struct globals *globals, const struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;
	const struct run *run = step->process->run;
	struct refusal refusal = {.architecture = run_intern(run, "")};

	if (step->event->type == EVENT_plugin) {
		refusal.plugin = run_intern(run, event->plugin.path);
		refusal.reason = run_intern(run, event->plugin.reason);
	} else if (step->event->type == EVENT_plugin_devices) {
		refusal.plugin = run_intern(run, event->plugin_devices.name);
		refusal.reason = run_intern(run, event->plugin_devices.reason);
	} else {
		refusal.plugin = run_intern(run, event->image_verdict.plugin);
		refusal.image = process_image(step->process, event->image_verdict.image);
		refusal.architecture = run_intern(run, event->image_verdict.device_architecture);
		refusal.reason = run_intern(run, event->image_verdict.reason);
	}
	if (*refusal.reason)
		TALLY_GET(&globals->refusals, struct refusal, &refusal);
}

void fallback_add_site(struct globals *globals, const struct step *step)
{
	const struct event_fallback *event = EVENT_AS(fallback, step->event);
	const struct fallback fallback = {process_site(step->process, event->site),
					  process_entry(step->process, event->kernel)};

	if (event->kernel)
		TALLY_GET(&globals->fallbacks, struct fallback, &fallback);
}

/* A recording that began late has missed the fallback events, but not these. */
void fallback_end_construct(struct globals *globals, const struct step *step)
{
	const enum outcome outcome = EVENT_AS(construct_end, step->event)->outcome;
	const struct construct *region = step->construct;
	const struct fallback fallback = {region->site, region->kernel};

	if ((outcome != OUTCOME_no_device && outcome != OUTCOME_no_image) || !region->is_open ||
	    region->kind != CONSTRUCT_target)
		return;
	globals->fallback_count++;
	TALLY_GET(&globals->fallbacks, struct fallback, &fallback);
}

static char *describe_refusal(const struct refusal *refusal)
{
	const struct image *image = refusal->image;

	/* A device without an architecture failed before it was shown the image. */
	if (!image || !*refusal->architecture)
		return g_strdup_printf("plugin %s: %s", refusal->plugin, refusal->reason);
	if (strstr(refusal->reason, image->architecture) &&
	    strstr(refusal->reason, refusal->architecture))
		return g_strdup_printf("plugin %s refuses the image of %s: %s", refusal->plugin,
				       image->library->name, refusal->reason);
	return g_strdup_printf("the image of %s is for %s and the %s device is %s: %s",
			       image->library->name, image->architecture, refusal->plugin,
			       refusal->architecture, refusal->reason);
}

/* The caller frees the text. */
static char *describe_reasons(const struct globals *globals)
{
	const GPtrArray *images = globals->process->images;
	g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);

	TALLY_FOR_EACH(const struct refusal, refusal, &globals->refusals)
		g_ptr_array_add(reasons, describe_refusal(refusal));
	FOR_EACH(const struct image, image, images)
		if (*image->reason)
			g_ptr_array_add(reasons,
					g_strdup_printf("the image of %s: %s", image->library->name,
							image->reason));
	if (!reasons->len)
		return g_strdup(globals->process->is_observed
					? "the runtime offered no device for it"
					: "no image fits the device");
	g_ptr_array_add(reasons, NULL);
	return g_strjoinv("; ", (char **)reasons->pdata);
}

static bool fell_back(const struct globals *globals, const struct library *library)
{
	TALLY_FOR_EACH(const struct fallback, fallback, &globals->fallbacks)
		if (fallback->kernel->library == library)
			return true;
	return false;
}

static void add_images(const struct globals *globals, struct finding *finding)
{
	const GPtrArray *images = globals->process->images;

	FOR_EACH(const struct image, image, images)
		if (image->is_defined && fell_back(globals, image->library))
			finding_add_file(finding, image->library->path, 0, "has an image for %s",
					 *image->architecture
						 ? image->architecture
						 : ENUM_LABEL(image_format, image->format));
}

/*
 * Whether a library whose regions fell back has an image for it. "x86_64" stands for its triples.
 */
static bool is_built_for(const struct globals *globals, const char *architecture)
{
	const size_t length = strlen(architecture);

	FOR_EACH(const struct image, image, globals->process->images)
		if (fell_back(globals, image->library) &&
		    g_str_has_prefix(image->architecture, architecture) &&
		    (!image->architecture[length] || image->architecture[length] == '-'))
			return true;
	return false;
}

/* An architecture that is there and that the program was not built for, or NULL. */
static const char *wanted_architecture(const struct globals *globals)
{
	TALLY_FOR_EACH(const struct refusal, refusal, &globals->refusals)
		if (*refusal->architecture && !is_built_for(globals, refusal->architecture))
			return refusal->architecture;
	return NULL;
}

static bool has_refused_image(const struct globals *globals)
{
	TALLY_FOR_EACH(const struct refusal, refusal, &globals->refusals)
		if (*refusal->architecture)
			return true;
	return false;
}

/* Such as bitcode, or an AMD GPU's. */
static bool has_only_foreign_images(const struct globals *globals)
{
	bool has_one = false;

	FOR_EACH(const struct image, image, globals->process->images) {
		if (!fell_back(globals, image->library))
			continue;
		if (!*image->reason || image->format == IMAGE_unknown)
			return false;
		has_one = true;
	}
	return has_one;
}

static void set_fix(const struct globals *globals, struct finding *finding)
{
	const char *architecture = wanted_architecture(globals);

	if (globals->process->is_observed)
		finding_set_fix(
			finding,
			"check that this runtime finds its plugin and a device for the image; with OMP_TARGET_OFFLOAD=mandatory it stops here, and gives its own reason");
	else if (has_only_foreign_images(globals))
		finding_set_fix(
			finding,
			"offtrace's runtime cannot run such an image: record the program on its own runtime, with offtrace run --observe");
	else if (architecture)
		finding_set_fix(finding, "rebuild with --offload-arch=%s", architecture);
	else if (is_built_for(globals, "x86_64") || has_refused_image(globals))
		finding_set_fix(finding, "remove the cause that the message names");
	else
		finding_set_fix(
			finding,
			"run where the device and its driver are, or build for a device that is here (-fopenmp-targets=x86_64-pc-linux-gnu needs no GPU); OMP_TARGET_OFFLOAD=mandatory makes this an error");
}

static struct finding *fallback_finding(const struct globals *globals)
{
	const size_t site_count = tally_count(&globals->fallbacks);
	const struct fallback *first = tally_at(&globals->fallbacks, 0);
	g_autofree char *reasons = describe_reasons(globals);
	struct finding *finding = finding_new("host-fallback", globals->process, first->site, NULL,
					      "%s ran on the host: %s",
					      COUNT_TEXT(site_count, "target region"), reasons);

	for (size_t i = 0; i < MIN(site_count, NAMED_REGION_LIMIT); i++) {
		const struct fallback *fallback = tally_at(&globals->fallbacks, i);

		if (fallback->site->line)
			finding_add_site(finding, fallback->site, "%s ran on the host",
					 fallback->kernel->name);
		else
			sources_add_kernel(globals->process, finding, fallback->kernel,
					   "%s ran on the host", fallback->kernel->name);
	}
	add_images(globals, finding);
	set_fix(globals, finding);
	finding->count = MAX(globals->fallback_count, site_count);
	return finding;
}

void fallback_report(struct globals *globals, struct report *report)
{
	if (tally_count(&globals->fallbacks))
		report_add_finding(report, fallback_finding(globals));
	tally_clear(&globals->fallbacks);
	tally_clear(&globals->refusals);
}
