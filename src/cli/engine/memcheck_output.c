#include "src/cli/engine/memcheck_output.h"

#include "src/cli/engine/use_places.h"
#include "tracepoints/engine_protocol.h"

/* The <error> that is being read. */
struct error {
	char *unique, *kind, *what;
	unsigned stack_count;
	GArray *frames; /* The first stack's addresses. */
	unsigned digit_count;
	guint32 label;
	gboolean is_at_origin; /* The stack that follows is that of the request for the label. */
};

struct reader {
	pid_t pid;
	struct use_places *places;
	struct error error;
	GHashTable *by_unique; /* The uses. */
	GHashTable *written;   /* The labels whose fence has been written to. */
	json_int_t count;      /* Of the <pair> that is being read. */
	json_t *uses;
	gboolean has_code;
};

static void error_clear(struct error *error)
{
	g_free(error->unique);
	g_free(error->kind);
	g_free(error->what);
	g_array_set_size(error->frames, 0);
	*error = (struct error){.frames = error->frames};
}

static gboolean is_kind(const struct error *error, const char *kind)
{
	return g_strcmp0(error->kind, kind) == 0;
}

/* NULL for an error that is no use. */
static const char *describe_use(const struct error *error)
{
	const gboolean has_origin = error->digit_count == ENGINE_LABEL_DIGITS;

	if (!error->label)
		return NULL;
	if (!has_origin)
		return is_kind(error, "InvalidRead") && !error->digit_count ? "read" : NULL;
	if (is_kind(error, "ClientCheck"))
		return "sent";
	if (!is_kind(error, "SyscallParam"))
		return "value";
	if (strstr(error->what ?: "", "exit_group("))
		return "exit";
	return strstr(error->what ?: "", "points to") ? "written" : "value";
}

/* Once a fenced byte has been written, a read of it may be of the new value. */
static void end_error(struct reader *reader)
{
	const struct error *error = &reader->error;
	const char *how = describe_use(error);
	void *label = GUINT_TO_POINTER(error->label);

	if (is_kind(error, "InvalidWrite"))
		g_hash_table_add(reader->written, label);
	if (!how || !error->unique)
		return;

	json_t *use = json_pack("{si sI ss si}", "pid", reader->pid, "label",
				(json_int_t)error->label, "how", how, "count", 1);

	if (g_str_equal(how, "read") && g_hash_table_contains(reader->written, label))
		json_object_set_new(use, "after_write", json_true());
	use_places_add(reader->places, use, error->frames);
	g_hash_table_insert(reader->by_unique, g_strdup(error->unique), use);
	json_array_append_new(reader->uses, use);
}

static void take_function(struct error *error, const char *name)
{
	if (error->is_at_origin && g_str_has_prefix(name, ENGINE_DIGIT_FUNCTION)) {
		error->label = error->label * 16 +
			       g_ascii_xdigit_value(name[strlen(ENGINE_DIGIT_FUNCTION)]);
		error->digit_count++;
	}
}

static void take_error_text(struct error *error, const char *element, const char *text)
{
	const char *fence = strstr(text, "inside a " ENGINE_FENCE);
	const guint64 address = g_ascii_strtoull(text, NULL, 16);

	if (g_str_equal(element, "unique") && !error->unique)
		error->unique = g_strdup(text);
	else if (g_str_equal(element, "kind") && !error->kind)
		error->kind = g_strdup(text);
	else if (g_str_equal(element, "what") && !error->what)
		error->what = g_strdup(text);
	else if (g_str_equal(element, "auxwhat") && fence &&
		 g_str_has_prefix(error->kind ?: "", "Invalid"))
		error->label = g_ascii_strtoull(fence + strlen("inside a " ENGINE_FENCE), NULL, 10);
	else if (g_str_equal(element, "auxwhat") && g_str_has_prefix(text, "Uninitialised value"))
		error->is_at_origin = TRUE;
	else if (g_str_equal(element, "ip") && error->stack_count == 1)
		g_array_append_val(error->frames, address);
	else if (g_str_equal(element, "fn"))
		take_function(error, text);
}

static void take_count_text(struct reader *reader, const char *element, const char *text)
{
	json_t *use = g_hash_table_lookup(reader->by_unique, text);

	if (g_str_equal(element, "count"))
		reader->count = g_ascii_strtoll(text, NULL, 10);
	else if (g_str_equal(element, "unique") && use)
		json_object_set_new(use, "count", json_integer(reader->count));
}

static void take_code(struct reader *reader, const char *message)
{
	reader->has_code = TRUE;
	use_places_add_code(reader->places, message);
}

static gboolean is_inside(GMarkupParseContext *context, const char *element)
{
	return g_slist_find_custom((GSList *)g_markup_parse_context_get_element_stack(context),
				   element, (GCompareFunc)strcmp) != NULL;
}

static void on_text(GMarkupParseContext *context, const char *bytes, gsize size, void *data,
		    GError **error)
{
	struct reader *reader = data;
	const char *element = g_markup_parse_context_get_element(context) ?: "";
	g_autofree char *text = g_strstrip(g_strndup(bytes, size));

	(void)error;
	if (is_inside(context, "error"))
		take_error_text(&reader->error, element, text);
	else if (is_inside(context, "errorcounts"))
		take_count_text(reader, element, text);
	else if (is_inside(context, "clientmsg") && g_str_has_prefix(text, ENGINE_CODE))
		take_code(reader, text + strlen(ENGINE_CODE));
}

static void on_start(GMarkupParseContext *context, const char *element, const char **names,
		     const char **values, void *data, GError **error)
{
	struct reader *reader = data;

	(void)context, (void)names, (void)values, (void)error;
	if (g_str_equal(element, "error"))
		error_clear(&reader->error);
	else if (g_str_equal(element, "stack"))
		reader->error.stack_count++;
}

static void on_end(GMarkupParseContext *context, const char *element, void *data, GError **error)
{
	(void)context, (void)error;
	if (g_str_equal(element, "error"))
		end_error(data);
}

static void parse(const char *bytes, gsize size, struct reader *reader)
{
	static const GMarkupParser parser = {on_start, on_end, on_text, NULL, NULL};
	g_autoptr(GMarkupParseContext) context =
		g_markup_parse_context_new(&parser, 0, reader, NULL);
	g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);

	g_markup_parse_context_parse(context, text, -1, NULL);
}

gboolean memcheck_output_read(const char *path, pid_t pid, json_t *uses)
{
	g_autofree char *bytes = NULL;
	gsize size;

	if (!g_file_get_contents(path, &bytes, &size, NULL))
		return FALSE;

	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(guint64));
	g_autoptr(GHashTable) by_unique =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
	struct reader reader = {pid,	   use_places_new(), {.frames = frames},
				by_unique, written,	     .uses = uses};

	parse(bytes, size, &reader);
	error_clear(&reader.error);
	use_places_finish(reader.places);
	return reader.has_code;
}
