#include "analysis/decode/merge.h"

#include <stdbool.h>

struct port {
	bt_message_iterator *iterator;
	bt_message_array_const messages;
	uint64_t next, count;
	uint64_t time;	/* Of messages[next]; one without a time has its predecessor's. */
	bool is_broken; /* These messages are its last. */
};

struct merge {
	GPtrArray *waiting; /* Those that must be asked for messages before any is handed on. */
	GPtrArray *heap;    /* The others, earliest first. */
	bool has_lent;	    /* The first port's next message is with the caller. */
};

static void port_free(void *data)
{
	struct port *port = data;

	for (; port->next < port->count; port->next++)
		bt_message_put_ref(port->messages[port->next]);
	bt_message_iterator_put_ref(port->iterator);
	g_free(port);
}

struct merge *merge_new(void)
{
	struct merge *merge = g_new0(struct merge, 1);

	merge->waiting = g_ptr_array_new_with_free_func(port_free);
	merge->heap = g_ptr_array_new_with_free_func(port_free);
	return merge;
}

void merge_free(struct merge *merge)
{
	g_ptr_array_unref(merge->waiting);
	g_ptr_array_unref(merge->heap);
	g_free(merge);
}

void merge_add(struct merge *merge, bt_message_iterator *iterator)
{
	struct port *port = g_new0(struct port, 1);

	port->iterator = iterator;
	g_ptr_array_add(merge->waiting, port);
}

uint64_t clock_snapshot_time(const bt_clock_snapshot *snapshot)
{
	int64_t time;

	if (bt_clock_snapshot_get_ns_from_origin(snapshot, &time) == 0)
		return (uint64_t)MAX(time, 0);
	bt_current_thread_clear_error();
	return 0;
}

static const bt_clock_snapshot *packet_snapshot(const bt_message *message)
{
	const bt_packet *packet = bt_message_packet_beginning_borrow_packet_const(message);

	if (!bt_stream_class_packets_have_beginning_default_clock_snapshot(
		    bt_stream_borrow_class_const(bt_packet_borrow_stream_const(packet))))
		return NULL;
	return bt_message_packet_beginning_borrow_default_clock_snapshot_const(message);
}

/*
 * A loss is told just after the end of the packet before it, and neither needs a time of its own:
 * they are handed on with the last event before them.
 */
static const bt_clock_snapshot *message_snapshot(const bt_message *message)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		if (!bt_message_event_borrow_stream_class_default_clock_class_const(message))
			return NULL;
		return bt_message_event_borrow_default_clock_snapshot_const(message);
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return packet_snapshot(message);
	default:
		return NULL;
	}
}

static void port_read_time(struct port *port)
{
	const bt_clock_snapshot *snapshot = message_snapshot(port->messages[port->next]);

	if (snapshot)
		port->time = clock_snapshot_time(snapshot);
}

static uint64_t time_at(const GPtrArray *heap, size_t index)
{
	return ((const struct port *)heap->pdata[index])->time;
}

static void swap(GPtrArray *heap, size_t a, size_t b)
{
	void *port = heap->pdata[a];

	heap->pdata[a] = heap->pdata[b];
	heap->pdata[b] = port;
}

static void sift_first_down(GPtrArray *heap)
{
	for (size_t at = 0, child; (child = 2 * at + 1) < heap->len; at = child) {
		child += child + 1 < heap->len && time_at(heap, child + 1) < time_at(heap, child);
		if (time_at(heap, at) <= time_at(heap, child))
			return;
		swap(heap, at, child);
	}
}

static void heap_add(GPtrArray *heap, struct port *port)
{
	g_ptr_array_add(heap, port);
	for (size_t at = heap->len - 1; at && port->time < time_at(heap, (at - 1) / 2);
	     at = (at - 1) / 2)
		swap(heap, at, (at - 1) / 2);
}

static void take_back(struct merge *merge)
{
	struct port *port = merge->heap->pdata[0];

	bt_message_put_ref(port->messages[port->next++]);
	if (port->next < port->count)
		port_read_time(port);
	else
		g_ptr_array_add(merge->waiting, g_ptr_array_steal_index_fast(merge->heap, 0));
	sift_first_down(merge->heap);
	merge->has_lent = false;
}

/*
 * Babeltrace 2.0's CTF source hands over the messages before a fault as a success, but leaves the
 * thread's error set, which would make the next call into the library abort.
 */
static bool take_leftover_error(void)
{
	const bt_error *error = bt_current_thread_take_error();
	const bool is_set = error;

	if (is_set)
		bt_error_release(error);
	return is_set;
}

/* Returns MERGE_MESSAGE when the last waiting port waits no more. */
static enum merge_status refill(struct merge *merge)
{
	const unsigned last = merge->waiting->len - 1;
	struct port *port = merge->waiting->pdata[last];
	uint64_t count;
	const bt_message_iterator_next_status status =
		port->is_broken ? BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR
				: bt_message_iterator_next(port->iterator, &port->messages, &count);

	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_AGAIN)
		return MERGE_AGAIN;
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
		g_ptr_array_remove_index(merge->waiting, last);
		return status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END ? MERGE_MESSAGE : MERGE_BROKEN;
	}
	port->is_broken = take_leftover_error();
	port->next = 0;
	port->count = count;
	port_read_time(port);
	heap_add(merge->heap, g_ptr_array_steal_index_fast(merge->waiting, last));
	return MERGE_MESSAGE;
}

enum merge_status merge_next(struct merge *merge, const bt_message **message, uint64_t *time)
{
	if (merge->has_lent)
		take_back(merge);
	while (merge->waiting->len) {
		const enum merge_status status = refill(merge);

		if (status != MERGE_MESSAGE)
			return status;
	}
	if (!merge->heap->len)
		return MERGE_END;

	const struct port *port = merge->heap->pdata[0];

	*message = port->messages[port->next];
	*time = port->time;
	merge->has_lent = true;
	return MERGE_MESSAGE;
}
