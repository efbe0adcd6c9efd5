/* The rings of one session. LTTng lays their files out as it does the trace's. */
#ifndef OFFTRACE_CLI_RECORD_RING_SET_H
#define OFFTRACE_CLI_RECORD_RING_SET_H

#include "src/cli/record/salvage.h"

struct ring_set;

struct ring_set *ring_set_new(const char *folder);
void ring_set_free(struct ring_set *set);

/* Opens the rings that are new, and returns the number of all. They come with the first process. */
unsigned int ring_set_refresh(struct ring_set *set);

/* For how many calls in a row some ring has been full and waiting for the consumer. */
unsigned int ring_set_count_stall(struct ring_set *set);

/* Whether any ring holds a packet that the consumer has not taken. */
gboolean ring_set_has_packets(const struct ring_set *set);

/* Completes each stream below `output`. */
enum salvage ring_set_salvage(const struct ring_set *set, const char *output);

/* Gives each trace below `output` the whole metadata, which the daemon keeps beside the rings. */
gboolean ring_set_copy_metadata(const struct ring_set *set, const char *output);

/* ring_make_room for each, after the salvage. */
void ring_set_make_room(struct ring_set *set);

#endif
