#include "src/check/memory/layer.h"

#include <pthread.h>

#include <valgrind/valgrind.h>

#define WINDOW_SIZE ((size_t)1 << 20)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct layer *_Atomic layers;

struct layer *layer_new(int32_t number, const struct offtrace_plugin *plugin,
			struct offtrace_device *handle)
{
	struct layer *layer = must_allocate(1, sizeof(*layer));

	layer->number = number;
	layer->plugin = plugin;
	layer->is_host = plugin->is_host;
	layer->inner_ops = plugin->ops;
	layer->inner = handle;
	TAILQ_INIT(&layer->unwritten_blocks);
	TAILQ_INIT(&layer->stale_mirrors);
	TAILQ_INIT(&layer->globals);
	layers_lock();
	layer->next = layers_first();
	store_release(&layers, layer);
	layers_unlock();
	return layer;
}

struct layer *layers_first(void)
{
	return load_acquire(&layers);
}

struct layer *layer_by_number(int32_t number)
{
	struct layer *layer = layers_first();

	while (layer && layer->number != number)
		layer = layer->next;
	return layer;
}

/* The checks read bytes that nothing has written, which is not the program's fault. */
void checks_begin(void)
{
	checks_depth++;
	VALGRIND_DISABLE_ERROR_REPORTING;
}

void checks_end(void)
{
	VALGRIND_ENABLE_ERROR_REPORTING;
	checks_depth--;
}

void layers_lock(void)
{
	checks_begin();
	pthread_mutex_lock(&mutex);
}

void layers_unlock(void)
{
	/* From now on the devices' memory may change. */
	for (struct layer *layer = layers_first(); layer; layer = layer->next)
		layer->window_range = (struct range){0};
	pthread_mutex_unlock(&mutex);
	checks_end();
}

void layers_at_fork(enum fork_stage stage)
{
	if (stage == FORK_PREPARE)
		layers_lock();
	else
		layers_unlock();
}

static bool layer_prepare(struct layer *layer, struct offtrace_error *error)
{
	layer->window_range = (struct range){0};
	if (!layer->window)
		layer->window = must_allocate(1, WINDOW_SIZE);
	return layer->queue || !layer->inner_ops->acquire_queue ||
	       layer->inner_ops->acquire_queue(layer->inner, false, &layer->queue, error);
}

static bool layer_wait(struct layer *layer, struct offtrace_error *error)
{
	const struct offtrace_timing *timings;
	size_t count;

	return !layer->queue ||
	       layer->inner_ops->wait(layer->inner, layer->queue, &timings, &count, error);
}

static bool layer_fetch(struct layer *layer, struct range range)
{
	struct offtrace_error error = {0};

	if (!layer_prepare(layer, &error) ||
	    !layer->inner_ops->copy_from_device(layer->inner, layer->queue, layer->window,
						(const void *)range.begin, range_size(range),
						&error) ||
	    !layer_wait(layer, &error))
		return false;
	layer->window_range = range;
	return true;
}

const char *layer_view(struct layer *layer, struct range part, struct range whole)
{
	if (layer->is_host)
		return (const char *)part.begin;
	if (part.begin < layer->window_range.begin || part.end > layer->window_range.end) {
		size_t before = (part.begin - whole.begin) % (WINDOW_SIZE / 2);
		size_t size = larger(WINDOW_SIZE / 2, before + range_size(part));

		if (size > WINDOW_SIZE ||
		    !layer_fetch(layer, range_common(range_at(part.begin - before, size), whole)))
			return NULL;
	}
	return layer->window + (part.begin - layer->window_range.begin);
}

/* Copies the first `done` bytes onwards, on the device itself if it can. Returns how many. */
static size_t layer_extend_fill(struct layer *layer, struct range range, size_t done,
				struct offtrace_error *error)
{
	const struct offtrace_device_ops *ops = layer->inner_ops;
	void *to = (void *)(range.begin + done);
	size_t size = smaller(range_size(range) - done, done);

	if (done && ops->copy_between)
		return ops->copy_between(layer->inner, layer->queue, layer->inner, to,
					 (const void *)range.begin, size, error)
			       ? size
			       : 0;
	size = smaller(range_size(range) - done, WINDOW_SIZE);
	return ops->copy_to_device(layer->inner, layer->queue, to, layer->window, size, error)
		       ? size
		       : 0;
}

bool layer_fill(struct layer *layer, struct range range, pattern_filler *fill, unsigned variant)
{
	struct offtrace_error error = {0};
	size_t size = range_size(range);
	size_t done = 0;

	if (layer->is_host || !size) {
		fill((void *)range.begin, size, variant);
		return true;
	}
	if (!layer_prepare(layer, &error))
		return false;
	fill(layer->window, smaller(size, WINDOW_SIZE), variant);
	for (size_t step = 1; step && done < size; done += step)
		step = layer_extend_fill(layer, range, done, &error);
	return layer_wait(layer, &error) && done == size;
}
