#include "src/cli/read/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#define FIRST_DELAY (G_USEC_PER_SEC / 2)
#define INTERVAL (G_USEC_PER_SEC / 10)
#define BAR "##############################"
#define ERASE_LINE "\r\033[K"

void progress_start(struct progress *progress, uint64_t total)
{
	const bool can_draw = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;

	*progress = (struct progress){
		.total = MAX(total, 1),
		.next_time = can_draw ? g_get_monotonic_time() + FIRST_DELAY : INT64_MAX,
	};
}

void progress_show(void *data, uint64_t done)
{
	struct progress *progress = data;
	const int width = (int)strlen(BAR);

	if (done == UINT64_MAX) {
		if (progress->is_drawn)
			(void)fputs(ERASE_LINE, stderr);
		progress->is_drawn = false;
	} else if (g_get_monotonic_time() >= progress->next_time) {
		const int percent = (int)MIN(100 * done / progress->total, 99);

		(void)fprintf(stderr, ERASE_LINE "reading the trace [%-*.*s] %d%%", width,
			      percent * width / 100, BAR, percent);
		progress->is_drawn = true;
		progress->next_time = g_get_monotonic_time() + INTERVAL;
	}
}
