#include "src/check/exact/data_labels.h"

/* Only the offset tells which member of a struct is meant, whose mapping has no name. */
static size_t member_offset(const struct mirror *mirror, enum label_kind kind)
{
	if (mirror->variable || mirror->entry || (kind != LABEL_stale && kind != LABEL_unfetched))
		return 0;
	return marks_span(kind == LABEL_stale ? &mirror->stale : &mirror->unfetched,
			  mirror_offsets(mirror))
		.begin;
}

uint32_t label_of_mirror(const struct mirror *mirror, enum label_kind kind, uint32_t site)
{
	return taint_label((struct event_label){.kind = kind,
						.mapping = mirror->id.begin,
						.variable = mirror->variable,
						.allocated_at = mirror->site,
						.block_size = range_size(mirror->host),
						.global = mirror->entry,
						.alias = mirror->alias,
						.device = mirror->layer->number,
						.offset = member_offset(mirror, kind),
						.site = site});
}

uint32_t label_of_block(const struct block *block, enum label_kind kind, uint32_t site)
{
	const struct mirror *mirror = mirror_by_id(block->identity.mapping);

	if (mirror)
		return label_of_mirror(mirror, kind, site);
	return taint_label((struct event_label){.kind = kind,
						.mapping = block->identity.mapping,
						.variable = block->identity.variable,
						.allocated_at = block->identity.site,
						.block_size = range_size(block->section),
						.device = block->layer->number,
						.site = site});
}
