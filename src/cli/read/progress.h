/* A bar on a terminal's stderr, once a read has taken a while. */
#ifndef OFFTRACE_CLI_READ_PROGRESS_H
#define OFFTRACE_CLI_READ_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	uint64_t total;
	int64_t next_time;
	bool is_drawn;
};

void progress_start(struct progress *progress, uint64_t total);

/* `data` is the struct progress. UINT64_MAX takes the bar away. */
void progress_show(void *data, uint64_t done);

#endif
