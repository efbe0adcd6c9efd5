#include "src/check/exact/data_labels.h"

/* Only the offset tells which member of a struct is meant. */
static uint32_t label_at(const struct mirror *mirror, enum label_kind kind, uint32_t site,
			 size_t offset)
{
	return taint_label((struct event_label){.kind = kind,
						.mapping = mirror->id.begin,
						.variable = mirror->variable,
						.allocated_at = mirror->site,
						.block_size = range_size(mirror->host),
						.global = mirror->entry,
						.alias = mirror->alias,
						.device = mirror->layer->number,
						.offset = mirror->exact.has_members ? offset : 0,
						.site = site});
}

uint32_t label_of_mirror(const struct mirror *mirror, enum label_kind kind, uint32_t site)
{
	const struct marks *marks = kind == LABEL_stale ? &mirror->stale : &mirror->unfetched;

	return label_at(mirror, kind, site,
			mirror->exact.has_members ? marks_span(marks, mirror_offsets(mirror)).begin
						  : 0);
}

uint32_t label_of_block(const struct block *block, enum label_kind kind, uint32_t site,
			size_t offset)
{
	const struct mirror *mirror = mirror_by_id(block->identity.mapping);

	if (mirror)
		return label_at(mirror, kind, site, offset);
	return taint_label((struct event_label){.kind = kind,
						.mapping = block->identity.mapping,
						.variable = block->identity.variable,
						.allocated_at = block->identity.site,
						.block_size = range_size(block->section),
						.device = block->layer->number,
						.site = site});
}
