/* A walk's reads and writes. */
#include "src/check/pointers/walker.h"

#include "src/check/memory/host_memory.h"

/* An index into a local array is taken to stay within this many bytes. */
#define LOCAL_ARRAY_SIZE 256
/* A section's base may lie before its block, where nothing is. */
#define LOWEST_BASE ((uintptr_t)1 << 40)
#define HIGHEST_BASE ((uintptr_t)1 << 47)

static const struct value any_word = {.kind = VALUE_WORD};
static const struct value any_device_address = {.kind = VALUE_NEAR};

struct value walker_classify(const struct walker *walker, uintptr_t word, uintptr_t source)
{
	if (walker_is_in_image(walker, word) || address_is_on_device(word))
		return value_exact(word);
	if (host_memory_exists(word))
		return (struct value){word, source, VALUE_EXACT, 0};
	return word >= LOWEST_BASE && word < HIGHEST_BASE ? any_device_address : (struct value){0};
}

static void note_holder(struct walk_result *result, uintptr_t address)
{
	for (size_t index = 0; index < result->holder_count; index++)
		if (result->holders[index] == address)
			return;
	if (!address || result->holder_count == FOLLOWED_LIMIT)
		result->follows_any_word = true;
	else
		result->holders[result->holder_count++] = address;
}

void walker_follow(struct walker *walker, struct value address, uintptr_t callee)
{
	struct walk_result *result = &walker->result;
	const struct followed followed = {address.source,
					  walker->state.code - walker->instruction.length, callee};
	size_t index = 0;

	if (address.kind == VALUE_WORD)
		note_holder(result, address.address);
	if (!address.source)
		return;
	while (index < result->followed_count && result->followed[index].source != address.source)
		index++;
	if (index == FOLLOWED_LIMIT)
		result->is_incomplete = true;
	else if (index == result->followed_count)
		result->followed[result->followed_count++] = followed;
	else if (callee && !result->followed[index].callee)
		result->followed[index] = followed;
}

/* NULL for a register that never holds an address. */
static struct value *register_of(struct walker *walker, ZydisRegister name)
{
	const ZydisRegister whole =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return &walker->state.registers[whole - ZYDIS_REGISTER_RAX];
	if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
		return &walker->state.registers[FIRST_VECTOR + (whole - ZYDIS_REGISTER_ZMM0)];
	return NULL;
}

static struct value read_register(struct walker *walker, ZydisRegister name)
{
	const struct value *value = register_of(walker, name);

	if (name == ZYDIS_REGISTER_RIP)
		return value_exact(walker->state.code);
	return value ? *value : (struct value){0};
}

struct value walker_address(struct walker *walker, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *memory = &operand->mem;
	struct value address = read_register(walker, memory->base);

	if (address.kind == VALUE_EXACT)
		address.address += (uintptr_t)memory->disp.value;
	if (!memory->index)
		return address;
	return value_combine(address, memory->scale > 1 ? (struct value){0}
							: read_register(walker, memory->index));
}

/* What cannot be told apart is lost: a host address for good, any other as some address. */
static struct value load_slots(struct walker *walker, struct range addresses)
{
	const struct walk_state *state = &walker->state;
	struct value value = {0};

	for (const struct slot *slot = state->slots; slot < state->slots + state->slot_count;
	     slot++) {
		if (!range_holds(addresses, slot->address))
			continue;
		walker->result.is_incomplete |=
			slot->value.source || value_is_on_stack(slot->value);
		value = value_combine(value, value_is_address(slot->value) ? any_device_address
									   : slot->value);
	}
	return value;
}

static struct value load_word(struct walker *walker, struct value address)
{
	const struct value *slot = state_slot(&walker->state, address.address);
	uintptr_t word;

	if (slot || is_on_stack(address.address))
		return slot ? *slot : (struct value){0};
	if (!host_memory_read(&word, address.address, WORD))
		return any_word;
	return walker_classify(walker, word, address.source ?: address.address);
}

struct value walker_load(struct walker *walker, struct value address, size_t size)
{
	walker_follow(walker, address, 0);
	if (size < WORD)
		return (struct value){0};
	if (!value_is_address(address))
		return any_word;
	if (address.kind == VALUE_EXACT && size == WORD)
		return load_word(walker, address);
	if (is_on_stack(address.address))
		return load_slots(walker,
				  range_at(address.address,
					   address.kind == VALUE_EXACT ? size : LOCAL_ARRAY_SIZE));
	return (struct value){.address = address.address, .kind = VALUE_WORD};
}

/* Off the stack, only what adds or removes a host address is worth a slot. */
static bool is_worth_keeping(struct walker *walker, struct value address, struct value value)
{
	return is_on_stack(address.address) || value.source || value_is_on_stack(value) ||
	       (!address.source && load_word(walker, address).source);
}

void walker_store(struct walker *walker, struct value address, size_t size, struct value value)
{
	struct walk_state *state = &walker->state;

	walker_follow(walker, address, 0);
	if (address.kind != VALUE_EXACT) {
		walker->result.is_incomplete |=
			size >= WORD && (value.source || value_is_on_stack(value));
		return;
	}
	if (is_on_stack(address.address))
		state_forget(state, range_at(address.address, size));
	for (size_t at = 0; at + WORD <= size; at += WORD, address.address += WORD)
		if (is_worth_keeping(walker, address, value) &&
		    !state_store(state, address.address, value))
			walker_give_up(walker);
}

/* Compilers move addresses in the packed forms too, but never as one double. */
static size_t size_of(const ZydisDecodedOperand *operand)
{
	const bool is_double =
		operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64 && operand->element_count == 1;

	return is_double ? WORD - 1 : operand->size / 8U;
}

struct value walker_read(struct walker *walker, const ZydisDecodedOperand *operand)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return walker_load(walker, walker_address(walker, operand), size_of(operand));
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || size_of(operand) < WORD)
		return (struct value){0};

	const struct value value = read_register(walker, operand->reg.value);

	return value.kind == VALUE_COPY ? load_slots(walker, range_at(value.address, value.steps))
					: value;
}

void walker_write(struct walker *walker, const ZydisDecodedOperand *operand, struct value value)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		walker_store(walker, walker_address(walker, operand), size_of(operand), value);
		return;
	}

	struct value *target = register_of(walker, operand->reg.value);

	if (target)
		*target = size_of(operand) >= WORD ? value : (struct value){0};
}

static struct value stack_address_of(struct walker *walker, const ZydisDecodedOperand *operand)
{
	const struct value address = operand->type == ZYDIS_OPERAND_TYPE_MEMORY
					     ? walker_address(walker, operand)
					     : (struct value){0};

	return address.kind == VALUE_EXACT && is_on_stack(address.address) ? address
									   : (struct value){0};
}

bool walker_move_slots(struct walker *walker)
{
	const ZydisDecodedOperand *to = &walker->operands[0], *from = &walker->operands[1];
	const struct value source = stack_address_of(walker, from),
			   target = stack_address_of(walker, to);
	const struct value held = from->type == ZYDIS_OPERAND_TYPE_REGISTER
					  ? read_register(walker, from->reg.value)
					  : (struct value){0};

	if (walker->instruction.operand_count != 2 || from->size != to->size || size_of(to) <= WORD)
		return false;
	if (source.kind) {
		walker_write(walker, to,
			     (struct value){source.address, 0, VALUE_COPY, (uint8_t)size_of(to)});
		return true;
	}
	for (size_t at = 0; held.kind == VALUE_COPY && target.kind && at < size_of(to); at += WORD)
		walker_store(walker, value_exact(target.address + at), WORD,
			     load_word(walker, value_exact(held.address + at)));
	return held.kind == VALUE_COPY && target.kind;
}
