#include "analysis/views/picture/labels.h"

void labels_init(struct labels *labels, size_t room)
{
	labels->array = json_pack("[[s, s]]", "", "");
	labels->indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	labels->room = room;
}

void labels_clear(struct labels *labels)
{
	json_decref(labels->array);
	g_hash_table_unref(labels->indexes);
}

int labels_index(struct labels *labels, const char *name, const struct site *site)
{
	const char *place = site && site->id ? site->place : "";
	g_autofree char *key = g_strconcat(place, "\n", name, NULL);
	const int known = GPOINTER_TO_INT(g_hash_table_lookup(labels->indexes, key));
	const int index = (int)json_array_size(labels->array);

	if (known || !labels->room)
		return known;
	if (!page_append(labels->array, json_pack("[o, o]", page_text(name), page_text(place)),
			 &labels->room))
		return 0;
	g_hash_table_insert(labels->indexes, g_steal_pointer(&key), GINT_TO_POINTER(index));
	return index;
}
