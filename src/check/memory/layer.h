/* One wrapped device, the lock of all that the checks know, and their own access to its memory. */
#ifndef OFFTRACE_CHECK_LAYER_H
#define OFFTRACE_CHECK_LAYER_H

#include <sys/queue.h>

#include "src/check/base/range.h"

/* A launch, as the events name it. */
struct launch_site {
	uint32_t site, kernel;
};

/* Layers are never freed. */
struct layer {
	int32_t number;
	const struct offtrace_plugin *plugin;
	bool is_host; /* Its memory can be read, protected and watched directly. */
	const struct offtrace_device_ops *inner_ops;
	struct offtrace_device *inner;
	struct offtrace_device_ops ops;
	struct layer *next;
	struct range_set mirrors_by_host; /* Under a lock of its own, which free() takes. */

	/* The rest is under the layers' lock. */
	struct range_set blocks, mirrors_by_address;
	struct range extent; /* Holds every block and global that it has ever had. */
	TAILQ_HEAD(, block) unwritten_blocks;
	TAILQ_HEAD(, mirror) stale_mirrors, globals;
	struct range_set timed_queues;
	uint64_t activity; /* Rises as each kernel starts and as it ends. */
	struct launch_site latest_launch;

	struct offtrace_queue *queue; /* For the checks' own copies. */
	char *window;		      /* Holds the device's bytes at `window_range`. */
	struct range window_range;
};

struct layer *layer_new(int32_t number, const struct offtrace_plugin *plugin,
			struct offtrace_device *handle);

/* The runtime holds a layer as the handle of its device. */
static inline struct layer *layer_of(struct offtrace_device *handle)
{
	return (struct layer *)(void *)handle;
}

/* These two take no lock. */
struct layer *layer_by_number(int32_t number);
struct layer *layers_first(void);

/* One lock for all devices. It is not held during a kernel or a transfer. */
void layers_lock(void);
void layers_unlock(void);
void layers_at_fork(enum fork_stage stage);

/* Around any work on the program's bytes. The lock includes them. */
void checks_begin(void);
void checks_end(void);

/* The rest needs the lock. A failure is not reported: the program's own next call will meet it. */

/* The device's bytes at `part`, until the next call, or NULL. It may read ahead within `whole`. */
const char *layer_view(struct layer *layer, struct range part, struct range whole);

/* Fills a range with `fill`'s pattern, whose period must divide a page. */
typedef void pattern_filler(void *bytes, size_t size, unsigned variant);
bool layer_fill(struct layer *layer, struct range range, pattern_filler *fill, unsigned variant);

#endif
