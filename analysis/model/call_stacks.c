/* Turns return addresses into the callers of a site, in the user's own lines. */
#include "analysis/model/internal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "src/trace/side_file.h"
#include "src/util/fortran.h"

/* The runtime sends no more than 96, but a trace may be damaged. */
#define MOST_FRAMES 128

/* Which of the innermost lines to leave out, as they are the place itself. */
enum own_lines {
	OWN_NONE,
	OWN_DIRECTIVE, /* One, wherever it is. */
	OWN_CALL,      /* Up to the first that is the user's. */
};

static bool is_same_line(const struct place *one, const struct place *other)
{
	return g_str_equal(one->text, other->text) && g_str_equal(one->file, other->file);
}

static void add_line(GArray *lines, const struct place *line)
{
	if (!lines->len || !is_same_line(line, &g_array_index(lines, struct place, lines->len - 1)))
		g_array_append_val(lines, *line);
}

static bool is_users(const struct code_frame *frame)
{
	return frame->line && !source_is_systems(frame->file) &&
	       !g_str_equal(frame->function, FORTRAN_START);
}

static void add_inlined_lines(GArray *lines, const struct site *address, enum own_lines own)
{
	const struct run *run = address->process->run;

	for (size_t i = 0; i < address->code->frame_count; i++) {
		const struct code_frame *frame = &address->code->frames[i];

		if (own) {
			own = own == OWN_CALL && !is_users(frame) ? OWN_CALL : OWN_NONE;
		} else if (is_users(frame)) {
			g_autofree char *text = g_strdup_printf(
				"%s:%" PRIu32, path_last_part(frame->file), frame->line);

			add_line(lines, &(struct place){run_intern(run, text), frame->file,
							frame->function, address->object,
							.line = frame->line});
		}
	}
}

/* The compiler's own function that runs a file's constructors has no line. */
static void add_lines(GArray *lines, const struct site *address, enum own_lines own)
{
	if (!address->is_defined || object_is_systems(address->object))
		return;
	if (address->code && address->code->frame_count)
		add_inlined_lines(lines, address, own);
	else if (!own && !source_is_systems(address->file) &&
		 !g_str_has_prefix(address->name, "_GLOBAL__sub_") &&
		 !g_str_equal(address->name, FORTRAN_START))
		add_line(lines, PLACE_OF(address));
}

static GArray *list_lines(const GPtrArray *addresses, enum own_lines own)
{
	GArray *lines = g_array_new(false, false, sizeof(struct place));

	FOR_EACH(const struct site, address, addresses) {
		add_lines(lines, address, own);
		own = OWN_NONE;
	}
	return lines;
}

static void set_callers(struct site *site, const struct site *bare, const struct place *callers,
			size_t count)
{
	site->bare = bare;
	site->caller_count = (uint32_t)count;
	site->callers = g_memdup2(callers, count * sizeof(*callers));
}

static void free_callers(void *site)
{
	g_free((void *)((struct site *)site)->callers);
}

static GHashTable *sites_by_stack(struct process *process)
{
	if (!process->sites_by_stack)
		process->sites_by_stack =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_callers);
	return process->sites_by_stack;
}

/*
 * One site for each sequence of lines, whatever the addresses: the two ends of a target data region
 * are one place, and so are the turns of an unrolled loop.
 */
static struct site *site_with_lines(struct site *bare, const GArray *lines)
{
	struct process *process = bare->process;
	struct place place = *PLACE_OF(bare);
	size_t skipped = 0;

	/* The optimiser's outlined functions have the line of their directive. */
	while (skipped < lines->len &&
	       is_same_line(&place, &g_array_index(lines, struct place, skipped)))
		skipped++;
	if (skipped == lines->len)
		return bare;
	place.callers = &g_array_index(lines, struct place, skipped);
	place.caller_count = lines->len - skipped;

	g_autoptr(GString) key = g_string_new(NULL);

	g_string_printf(key, "%" PRIu32, bare->id);
	place_append_key(&place, key);

	struct site *site = g_hash_table_lookup(sites_by_stack(process), key->str);

	if (!site) {
		site = process_new_site(process, bare);
		set_callers(site, bare, place.callers, place.caller_count);
		g_hash_table_insert(process->sites_by_stack, g_strdup(key->str), site);
	}
	return site;
}

static struct site *bare_of(const struct site *site)
{
	return process_site(site->process, site->bare->id);
}

/* The first address is where `site` called the runtime. */
static struct site *site_called_by(const struct site *site, const GPtrArray *addresses)
{
	g_autoptr(GArray) lines = list_lines(addresses, *site->object ? OWN_CALL : OWN_DIRECTIVE);

	return site_with_lines(bare_of(site), lines);
}

void stacks_define(struct process *process, const struct event_site_stack *event)
{
	struct site *site = process_site(process, event->id);
	const struct site *bare = process_site(process, event->bare);
	g_autoptr(GPtrArray) addresses = g_ptr_array_new();
	char *rest = (char *)event->frames;

	/* A state dump repeats it, and a damaged trace must not make a cycle. */
	if (!event->id || site->id != event->id || site->bare != site || bare->bare == site ||
	    !bare->is_defined)
		return;
	for (uint32_t id;
	     addresses->len < MOST_FRAMES && (id = (uint32_t)strtoul(rest, &rest, 10));) {
		struct site *address = process_site(process, id);

		/* A later dump may bring what was lost. */
		if (!address->is_defined)
			return;
		g_ptr_array_add(addresses, address);
	}

	struct site *same = site_called_by(bare, addresses);

	/* For whoever took the site before it was defined. */
	*site = *same;
	site->id = event->id;
	site->same_as = same;
}

/* A region's stack is recorded only once it fails. */
void stacks_take_error(const struct step *step)
{
	const struct site *site = process_site(step->process, EVENT_AS(error, step->event)->site);

	if (step->construct->is_open && site->bare == step->construct->site)
		step->construct->site = site;
}

void stacks_take_crash_frame(const struct step *step)
{
	const struct event_crash_frame *event = EVENT_AS(crash_frame, step->event);
	struct crash *crash = &step->process->crash;

	if (!crash->thread) {
		crash->thread = step->thread;
		crash->signal = event->signal;
		crash->inner_frames = g_ptr_array_new();
		crash->outer_frames = g_ptr_array_new();
	}
	if (crash->inner_frames->len + crash->outer_frames->len == MOST_FRAMES)
		return;

	struct site *address = process_new_site(step->process, NULL);

	site_define(address, &(struct event_site){.name = "",
						  .file = "",
						  .object = event->object,
						  .offset = event->offset,
						  .build = event->build});
	g_ptr_array_add(event->of_construct ? crash->outer_frames : crash->inner_frames, address);
	crash->is_in_image |= event->image != 0;
}

static struct site *site_of_line(struct process *process, const struct place *line)
{
	g_autoptr(GString) key = g_string_new("line");

	place_append_key(line, key);

	struct site *site = g_hash_table_lookup(sites_by_stack(process), key->str);

	if (site)
		return site;
	site = process_new_site(process, NULL);
	site->is_defined = true;
	site->name = line->function;
	site->file = line->file;
	site->line = line->line;
	site->object = line->object;
	site->place = line->text;
	g_hash_table_insert(process->sites_by_stack, g_strdup(key->str), site);
	return site;
}

const struct site *site_of_addresses(struct process *process, const GPtrArray *addresses)
{
	g_autoptr(GArray) lines = list_lines(addresses, OWN_NONE);

	if (!lines->len)
		return NULL;
	return site_with_lines(site_of_line(process, &g_array_index(lines, struct place, 0)),
			       lines);
}

void stacks_finish_crash(struct process *process)
{
	struct crash *crash = &process->crash;

	if (!crash->thread)
		return;
	crash->statement = site_of_addresses(process, crash->inner_frames);
	if (crash->thread->outermost.is_open && !crash->thread->outermost.nowait)
		crash->construct =
			site_called_by(crash->thread->outermost.site, crash->outer_frames);
}

void stacks_clear(struct process *process)
{
	g_clear_pointer(&process->sites_by_stack, g_hash_table_unref);
	g_clear_pointer(&process->crash.inner_frames, g_ptr_array_unref);
	g_clear_pointer(&process->crash.outer_frames, g_ptr_array_unref);
}
