/* The labels of a block's or a mapping's bytes. Under the layers' lock. */
#ifndef OFFTRACE_CHECK_DATA_LABELS_H
#define OFFTRACE_CHECK_DATA_LABELS_H

#include "src/check/memory/mirror.h"

/* `site` is that of the construct which the kind speaks of, or 0. */
uint32_t label_of_mirror(const struct mirror *mirror, enum label_kind kind, uint32_t site);
uint32_t label_of_block(const struct block *block, enum label_kind kind, uint32_t site,
			size_t offset);

#endif
