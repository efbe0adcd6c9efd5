/* How a check puts the model's objects into a report, which keeps copies of what it needs. */
#ifndef OFFTRACE_MODEL_REPORTING_H
#define OFFTRACE_MODEL_REPORTING_H

#include "analysis/model/model.h"

/* It lasts to the end of the enclosing block. NULL for NULL. */
#define PLACE_OF(site) site_place(site, &(struct place){0})
const struct place *site_place(const struct site *site, struct place *place);

#define CELL_PLACE(site) ((struct cell){.place = PLACE_OF(site)})

/*
 * For process_end and finish. `id` is one of the check's own findings. `site` and `variable` may be
 * NULL. The message begins in lower case and has no full stop.
 */
G_GNUC_PRINTF(5, 6)
struct finding *finding_new(const char *id, const struct process *process, const struct site *site,
			    const char *variable, const char *message, ...);

/* In the order of the story. Add the headline's site too: JSON has only the locations. */
G_GNUC_PRINTF(3, 4)
void finding_add_site(struct finding *finding, const struct site *site, const char *role, ...);

/* A source file or a binary that is no site. `line` may be 0. */
G_GNUC_PRINTF(4, 5)
void finding_add_file(struct finding *finding, const char *file, uint32_t line, const char *role,
		      ...);

#endif
