#include "analysis/views/picture/labels.h"

void labels_init(struct labels *labels, size_t room)
{
	labels->array = json_pack("[[s, s, []]]", "", "");
	labels->indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	labels->room = room;
}

void labels_clear(struct labels *labels)
{
	json_decref(labels->array);
	g_hash_table_unref(labels->indexes);
}

static json_t *callers_to_json(const struct site *site)
{
	json_t *callers = json_array();

	for (size_t i = 0; site && i < site->caller_count; i++)
		json_array_append_new(callers, page_text(site->callers[i].text));
	return callers;
}

int labels_index(struct labels *labels, const char *name, const struct site *site)
{
	const char *place = site && site->id ? site->place : "";
	GString *text = g_string_new(name);

	if (*place)
		place_append_key(PLACE_OF(site), text);

	g_autofree char *key = g_string_free(text, false);
	const int known = GPOINTER_TO_INT(g_hash_table_lookup(labels->indexes, key));
	const int index = (int)json_array_size(labels->array);

	if (known || !labels->room)
		return known;
	if (!page_append(labels->array,
			 json_pack("[o, o, o]", page_text(name), page_text(place),
				   callers_to_json(site)),
			 &labels->room))
		return 0;
	g_hash_table_insert(labels->indexes, g_steal_pointer(&key), GINT_TO_POINTER(index));
	return index;
}
