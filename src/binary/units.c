/*
 * The linker keeps each unit's local symbols behind an STT_FILE symbol, and among them is one for
 * the name of each entry. It merges equal names and does not list the units in the table's order,
 * so a unit is placed by its whole set of names.
 */
#include "src/binary/units.h"

#include "src/binary/scan_memory.h"

#define OPCODE_MOVE_TO_EDI 0xbf

struct candidate {
	struct unit unit;
	uint64_t fingerprint; /* The sum of its names' hashes. */
	bool is_placed;
};

struct search {
	const struct scanned_entry *entries;
	size_t entry_count;
	uint64_t *sums; /* sums[i] is the fingerprint of the first i entries. */
	struct candidate *candidates;
	size_t candidate_count;
};

/* ELF's hash is linear, so that sums of it would be equal for lines 18 and 20, and 17 and 21. */
static uint64_t name_hash(const char *name)
{
	const uint64_t hash = elf_gnu_hash(name) * 0x9e3779b97f4a7c15;

	return (hash ^ hash >> 32) * hash;
}

/* Clang 14 to 18 give each unit a constructor that only passes the flags, as a constant. */
static uint32_t flags_in_call(const unsigned char *code, size_t size)
{
	const unsigned char *move = memchr(code, OPCODE_MOVE_TO_EDI, size);
	uint32_t flags = 0;

	if (move && (size_t)(move - code) + sizeof(flags) < size)
		memcpy(&flags, move + 1, sizeof(flags));
	return flags;
}

static void take_symbol(struct candidate *candidate, Elf *elf, const char *name,
			const GElf_Sym *symbol)
{
	const bool is_name = strstr(name, "offloading.entry_name");
	const bool is_call = strstr(name, "offloading.requires_reg");
	const char *bytes = is_name || is_call ? elf_symbol_bytes(elf, symbol) : NULL;

	if (bytes && is_call) {
		candidate->unit.flags = flags_in_call((const void *)bytes, symbol->st_size);
	} else if (bytes && memchr(bytes, '\0', symbol->st_size)) {
		candidate->unit.count++;
		candidate->fingerprint += name_hash(bytes);
	}
}

static void keep_candidate(struct search *search, const struct candidate *candidate)
{
	const char *file = candidate->unit.file;
	/* The second is all the units that link-time optimisation has joined. */
	const bool is_source = *file && strcmp(file, "ld-temp.o") != 0;

	if (is_source && (candidate->unit.count || candidate->unit.flags))
		*SCAN_APPEND(search->candidates, search->candidate_count) = *candidate;
}

static void read_candidates(struct search *search, Elf *elf)
{
	const struct elf_symbols symbols = elf_symbols_open(elf, SHT_SYMTAB);
	struct candidate candidate = {.unit.file = ""};
	GElf_Sym symbol;

	for (size_t i = 1; i < symbols.count; i++) {
		const char *name = elf_symbols_read(&symbols, i, &symbol);

		/* The local symbols come first. */
		if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
			break;
		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
			keep_candidate(search, &candidate);
			candidate = (struct candidate){.unit = {.file = name, .is_exact = true}};
		} else if (*name == '.') {
			take_symbol(&candidate, elf, name, &symbol);
		}
	}
	keep_candidate(search, &candidate);
}

/* The longest wins: a unit may hold all of another's entries, and a requires record after them. */
static struct candidate *candidate_at(const struct search *search, size_t first)
{
	struct candidate *best = NULL;

	for (size_t i = 0; i < search->candidate_count; i++) {
		struct candidate *candidate = &search->candidates[i];
		const size_t count = candidate->unit.count;

		if (!candidate->is_placed && count > (best ? best->unit.count : 0) &&
		    count <= search->entry_count - first &&
		    search->sums[first + count] - search->sums[first] == candidate->fingerprint)
			best = candidate;
	}
	return best;
}

static size_t unknown_run_length(const struct search *search, size_t first)
{
	size_t end = first + 1;

	while (end < search->entry_count && !search->entries[end - 1].requires_flags &&
	       !candidate_at(search, end))
		end++;
	return end - first;
}

static struct unit unit_at(const struct search *search, size_t first)
{
	struct candidate *candidate = candidate_at(search, first);
	struct unit unit = {.file = ""};

	if (candidate) {
		candidate->is_placed = true;
		unit = candidate->unit;
	} else {
		unit.count = unknown_run_length(search, first);
	}
	unit.first = first;
	unit.flags |= search->entries[first + unit.count - 1].requires_flags;
	return unit;
}

static size_t add_unit(struct units *units, struct unit unit)
{
	unit.file = SCAN_STRING(unit.file);
	*SCAN_APPEND(units->list, units->count) = unit;
	return unit.count;
}

struct units *units_find(Elf *elf, const struct scanned_entry *entries, size_t entry_count)
{
	struct search search = {entries, entry_count, SCAN_ARRAY(uint64_t, entry_count), NULL, 0};
	struct units *units = SCAN_ARRAY(struct units, 0);

	read_candidates(&search, elf);
	for (size_t i = 0; i < entry_count; i++)
		search.sums[i + 1] = search.sums[i] + name_hash(entries[i].name);
	for (size_t first = 0; first < entry_count;)
		first += add_unit(units, unit_at(&search, first));
	for (size_t i = 0; i < search.candidate_count; i++) {
		if (!search.candidates[i].unit.count)
			add_unit(units, search.candidates[i].unit);
	}
	free(search.sums);
	free(search.candidates);
	return units;
}

void units_free(struct units *units)
{
	for (size_t i = 0; units && i < units->count; i++)
		free((void *)units->list[i].file);
	if (units)
		free(units->list);
	free(units);
}
