#include "src/check/pointers/walk_state.h"

#include "src/check/base/bytes.h"

#define MOST_STEPS 3

struct value value_blur(struct value value)
{
	if (value.kind == VALUE_EXACT)
		return (struct value){value.address, value.source, VALUE_NEAR, 0};
	return value;
}

struct value value_step(struct value value, int64_t offset)
{
	if (value.kind != VALUE_EXACT || !offset)
		return value;
	if (value.steps++ == MOST_STEPS)
		return value_blur(value);
	value.address += (uintptr_t)offset;
	return value;
}

struct value value_combine(struct value one, struct value other)
{
	if (one.kind == VALUE_WORD && other.kind == VALUE_WORD && one.address != other.address)
		return (struct value){.kind = VALUE_WORD};
	if (value_is_address(one) && value_is_address(other))
		return value_blur(other.source ? other : one);
	return value_blur(one.kind >= other.kind ? one : other);
}

const struct value *state_slot(const struct walk_state *state, uintptr_t address)
{
	for (size_t index = 0; index < state->slot_count; index++)
		if (state->slots[index].address == address)
			return &state->slots[index].value;
	return NULL;
}

void state_forget(struct walk_state *state, struct range addresses)
{
	for (size_t index = state->slot_count; index--;)
		if (range_size(
			    range_common(range_at(state->slots[index].address, WORD), addresses)))
			state->slots[index] = state->slots[--state->slot_count];
}

bool state_store(struct walk_state *state, uintptr_t address, struct value value)
{
	state_forget(state, range_at(address, WORD));
	if (value.kind == VALUE_NUMBER && is_on_stack(address))
		return true;
	if (state->slot_count == SLOT_LIMIT)
		return false;
	state->slots[state->slot_count++] = (struct slot){address, value};
	return true;
}

static bool fact_add(struct facts *facts, uint64_t context, uintptr_t place, struct value value)
{
	const uint64_t words[] = {context, place, value.address, value.source, value.kind};
	const uint64_t hash = bytes_hash(words, sizeof(words)) ?: 1;
	size_t index = hash % FACT_LIMIT;

	while (facts->hashes[index] && facts->hashes[index] != hash)
		index = (index + 1) % FACT_LIMIT;
	if (facts->hashes[index])
		return false;
	facts->hashes[index] = hash;
	facts->count++;
	return true;
}

/* A word that is not replaced shows its old content, which no fact would tell. */
static uint64_t context_of(const struct walk_state *state)
{
	uint64_t context = bytes_hash(state->frames, state->depth * sizeof(*state->frames));

	for (size_t index = 0; index < state->slot_count; index++)
		if (!is_on_stack(state->slots[index].address))
			context += bytes_hash(&state->slots[index].address, WORD);
	return context ^ state->code;
}

bool facts_add(struct facts *facts, const struct walk_state *state)
{
	const uint64_t context = context_of(state);
	bool is_new = false;

	for (size_t index = 0; index < REGISTER_COUNT; index++)
		if (state->registers[index].kind)
			is_new |= fact_add(facts, context, index, state->registers[index]);
	for (size_t index = 0; index < state->slot_count; index++)
		is_new |= fact_add(facts, context, state->slots[index].address,
				   state->slots[index].value);
	return is_new;
}
