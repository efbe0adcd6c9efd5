#include "src/check/exact/unwritten_bytes.h"

#include "src/check/base/poison.h"
#include "src/check/exact/data_labels.h"

static struct fence fence_zone(const struct block *block, struct range zone, enum label_kind kind)
{
	return fence_place(zone, &zone, 1, label_of_block(block, kind, 0, 0));
}

void unwritten_taint_block(struct block *block)
{
	if (!block->layer->is_host || block->fences[SIDE_BEFORE].closed)
		return;
	if (block->is_unwritten)
		taint_range(block->section, label_of_block(block, LABEL_unwritten, 0, 0));
	if (!block->has_red_zones)
		return;
	block->fences[SIDE_BEFORE] =
		fence_zone(block, (struct range){block->whole.begin, block->section.begin},
			   LABEL_before_block);
	block->fences[SIDE_AFTER] = fence_zone(
		block, (struct range){block->section.end, block->whole.end}, LABEL_after_block);
}

/* The bytes that still have this pattern, and that nothing wrote it to. */
static bool find_unwritten(struct range addresses, const char *pattern, struct lines *bytes)
{
	struct lines differing, undefined;
	const size_t size = range_size(addresses);

	lines_differing(&differing, (const char *)addresses.begin, pattern, size);
	FOR_EACH_LINE_WORD(line)
		bytes->words[line] =
			line * MARKS_PER_WORD < size ? ~whole_groups(differing.words[line]) : 0;
	if (!lines_any(bytes) || !taint_get(addresses, &undefined))
		return false;
	FOR_EACH_LINE_WORD(line)
		bytes->words[line] &= undefined.words[line];
	return lines_any(bytes);
}

/* `addresses` hold the block's bytes from `offset` on. Returns whether any are unwritten. */
static bool relabel(const struct block *block, struct range addresses, size_t offset,
		    enum label_kind kind, uint32_t site)
{
	static char pattern[LINES_SIZE + POISON_WORD];
	bool has_any = false;
	uint32_t label = LABEL_QUIET;

	poison_fill(pattern, smaller(range_size(addresses), LINES_SIZE) + POISON_WORD, block->tag);
	for (uintptr_t at = addresses.begin; at < addresses.end; at += LINES_SIZE) {
		const struct range part = range_common(range_at(at, LINES_SIZE), addresses);
		struct lines bytes;

		if (!find_unwritten(part, pattern + offset % POISON_WORD, &bytes))
			continue;
		label = label
				?: label_of_block(block, kind, site,
						  offset + (at - addresses.begin) +
							  lines_first(&bytes));
		taint_set(part, &bytes, label);
		has_any = true;
	}
	return has_any;
}

void unwritten_before_kernel(struct block *block, uint32_t site)
{
	if (block->layer->is_host && block->is_unwritten &&
	    !relabel(block, block->section, 0, LABEL_unwritten, site))
		block_set_written(block);
}

void unwritten_after_copy(struct block *block, struct range addresses, uintptr_t bytes,
			  uint32_t site)
{
	if (block->layer->is_host && block->is_unwritten)
		relabel(block, range_at(bytes, range_size(addresses)),
			addresses.begin - block->section.begin, LABEL_unwritten_copy, site);
}
