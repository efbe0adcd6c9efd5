/* The life of each image on each device, and its table. */
#include "analysis/checks/globals/state.h"

#define SHOWN_LOADS 8
#define SHOWN_WAITS 4

struct wait {
	const struct thread *thread;
	const struct site *site;
	uint64_t since; /* 0 when the wait is over. */
	uint64_t duration;
};

struct load *loads_get(struct globals *globals, int32_t device, uint32_t image)
{
	const struct load_key key = {process_device(globals->process, device),
				     process_image(globals->process, image)};

	return TALLY_GET(&globals->loads, struct load, &key);
}

/* Every event of initialisation has the device as its first field, and most then the image. */
static struct load *load_of_step(struct globals *globals, const struct step *step)
{
	const struct event_field *fields = event_classes[step->event->type].fields();
	const int32_t device = (int32_t)event_field_number(step->event, &fields[0]);

	return loads_get(globals, device,
			 fields[1].name ? (uint32_t)event_field_number(step->event, &fields[1])
					: 0);
}

static void take_wait(struct load *load, const struct step *step)
{
	struct wait *wait =
		tally_get(&load->waits, (const void *)&step->thread, sizeof(void *), sizeof(*wait));

	if (wait->since)
		wait->duration += step->time - wait->since;
	wait->since = step->event->type == EVENT_init_wait_begin ? step->time : 0;
	wait->site = step->construct->site;
}

static void begin_init(struct load *load, const struct step *step)
{
	load->init_begin = step->time;
	load->init_end = load->unloaded = load->global_count = 0;
	load->initialiser = step->thread;
	load->site = step->construct->site;
}

static void count_open_inits(struct globals *globals, const struct step *step)
{
	const enum event_type type = step->event->type;

	if (type == EVENT_globals_init_begin || type == EVENT_constructors_begin) {
		globals->open_inits++;
	} else if (type == EVENT_globals_init_end || type == EVENT_constructors_end) {
		globals->open_inits -= globals->open_inits > 0;
		globals->last_init_end = step->time;
	}
}

void loads_take(struct globals *globals, const struct step *step)
{
	struct load *load = load_of_step(globals, step);

	if (step->in_dump)
		return;
	count_open_inits(globals, step);
	switch (step->event->type) {
	case EVENT_globals_pending:
		load->pending = load->pending ? load->pending : step->time;
		break;
	case EVENT_device_init_begin:
	case EVENT_globals_init_begin:
		begin_init(load, step);
		break;
	case EVENT_device_init_end:
	case EVENT_globals_init_end:
		load->init_end = step->time;
		break;
	case EVENT_constructors_begin:
		load->constructors_begin = step->time;
		load->constructors_end = 0;
		break;
	case EVENT_constructors_end:
		load->constructors_end = step->time;
		break;
	case EVENT_global_bound:
		load->global_count++;
		break;
	case EVENT_image_unload:
		load->unloaded = step->time;
		break;
	default:
		take_wait(load, step);
	}
}

static struct cell time_cell(uint64_t time)
{
	return time ? CELL_NUMBER(time) : CELL_BLANK;
}

static struct cell span_cell(uint64_t begin, uint64_t end)
{
	return begin && end >= begin ? CELL_NUMBER(end - begin) : CELL_BLANK;
}

static struct table *waits_table(const struct load *load)
{
	static const struct column columns[] = {
		{"thread", "waiting thread", COLUMN_INTEGER, MERGE_KEY},
		{"site", "at", COLUMN_PLACE, MERGE_KEY},
		{"duration", "waited", COLUMN_DURATION, MERGE_KEY},
		{0},
	};
	struct table *table = table_new("waits", NULL, columns);

	TALLY_FOR_EACH(const struct wait, wait, &load->waits)
		TABLE_ADD(table, CELL_NUMBER(wait->thread->tid), CELL_PLACE(wait->site),
			  wait->since ? CELL_BLANK : CELL_NUMBER(wait->duration));
	table_sort(table, 2);
	table_fold_after(table, SHOWN_WAITS);
	return table;
}

static struct table *images_table(struct report *report)
{
	static const struct column columns[] = {
		{"process", "process", COLUMN_TEXT, MERGE_KEY},
		{"library", "image of", COLUMN_TEXT, MERGE_KEY},
		{"architecture", NULL, COLUMN_TEXT, MERGE_KEY},
		{"device", "device", COLUMN_INTEGER, MERGE_KEY},
		{"globals", "globals", COLUMN_COUNT, MERGE_KEY},
		{"registered", "registered", COLUMN_TIME, MERGE_KEY},
		{"pending", "seen pending", COLUMN_TIME, MERGE_KEY},
		{"thread", "by thread", COLUMN_INTEGER, MERGE_KEY},
		{"site", NULL, COLUMN_PLACE, MERGE_KEY},
		{"duration", "took", COLUMN_DURATION, MERGE_KEY},
		{"constructors", "constructors", COLUMN_DURATION, MERGE_KEY},
		{"unloaded", "unloaded", COLUMN_TIME, MERGE_KEY},
		{0},
	};

	return section_table(report_section(report, "globals", "Images and their globals"),
			     "images", NULL, columns);
}

static void add_load_row(struct table *table, const struct process *process,
			 const struct load *load)
{
	const struct image *image = load->key.image;
	const bool is_seen = load->initialiser;
	struct row *row =
		TABLE_ADD(table, CELL_TEXT(process->label),
			  CELL_TEXT(image->id ? image->library->name : "(the device itself)"),
			  CELL_TEXT(image->architecture), CELL_NUMBER(load->key.device->number),
			  is_seen && image->id ? CELL_NUMBER(load->global_count) : CELL_BLANK,
			  time_cell(image->library->registered), time_cell(load->pending),
			  is_seen ? CELL_NUMBER(load->initialiser->tid) : CELL_BLANK,
			  is_seen ? CELL_PLACE(load->site) : CELL_BLANK,
			  span_cell(load->init_begin, load->init_end),
			  span_cell(load->constructors_begin, load->constructors_end),
			  time_cell(load->unloaded));

	if (tally_count(&load->waits))
		row->detail = waits_table(load);
	row->is_minor = !load->global_count && !row->detail;
}

void loads_conclude(struct report *report)
{
	table_fold_after(report_table(report, "globals", "images"), SHOWN_LOADS);
}

static bool was_ever_pending(const struct globals *globals, const struct image *image)
{
	TALLY_FOR_EACH(const struct load, load, &globals->loads)
		if (load->key.image == image)
			return true;
	return false;
}

static void add_unused_images(const struct globals *globals, struct report *report)
{
	const struct process *process = globals->process;

	FOR_EACH(const struct image, image, process->images) {
		if (!image->is_defined || was_ever_pending(globals, image))
			continue;

		struct table *table = images_table(report);
		struct row *row =
			TABLE_ADD(table, CELL_TEXT(process->label), CELL_TEXT(image->library->name),
				  CELL_TEXT(image->architecture), CELL_BLANK, CELL_BLANK,
				  time_cell(image->library->registered), CELL_BLANK, CELL_BLANK,
				  CELL_BLANK, CELL_BLANK, CELL_BLANK, CELL_BLANK);

		row->is_minor = true;
	}
}

void loads_report(struct globals *globals, struct report *report)
{
	const bool are_known = !globals->process->is_observed;

	TALLY_FOR_EACH(struct load, load, &globals->loads) {
		if (are_known && (load->key.image->id || tally_count(&load->waits)))
			add_load_row(images_table(report), globals->process, load);
		tally_clear(&load->waits);
	}
	if (are_known)
		add_unused_images(globals, report);
	tally_clear(&globals->loads);
}
