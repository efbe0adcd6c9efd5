#include "src/check/base/taint.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "src/check/base/sampling.h"
#include "tracepoints/engine_protocol.h"

#define DIGIT_BITS 4
#define MOST_LABELS (UINT32_C(1) << (DIGIT_BITS * ENGINE_LABEL_DIGITS))
/* Memcheck tells places apart by four frames. */
#define VARIETY_DIGITS 4
#define REQUEST_DONE 1

static void *labels;
static _Atomic uint32_t label_count;

/* One byte for each of the program's, as memcheck has them: 0 where it is defined. */
static unsigned char validity[LINES_SIZE];
static const char defined[LINES_SIZE];

static int compare_labels(const void *a, const void *b)
{
	const struct event_label *first = a, *second = b;
#define KEY(label) \
	{ \
		(label)->kind, (label)->variable, (label)->allocated_at, (label)->global, \
			(label)->alias, (label)->site, (label)->device, (label)->block_size, \
			(label)->offset \
	}
	const uint64_t keys[][9] = {KEY(first), KEY(second)};

	return memcmp(keys[0], keys[1], sizeof(keys[0]));
}

uint32_t taint_label(struct event_label description)
{
	struct event_label *const *known = tfind(&description, &labels, compare_labels);

	if (known)
		return (*known)->id;
	if (label_count == MOST_LABELS - 1) {
		sampling_admit(BLIND_blocks, 0, 0, 0);
		return LABEL_QUIET;
	}

	struct event_label *label = must_allocate(1, sizeof(*label));

	*label = description;
	label->header.type = EVENT_label;
	label->id = ++label_count;
	tsearch(label, &labels, compare_labels);
	runtime.emit(&label->header);
	return label->id;
}

void taint_forget_labels(void)
{
	tdestroy(labels, free);
	labels = NULL;
}

uint32_t taint_label_count(void)
{
	return label_count;
}

struct request {
	struct range addresses;
	unsigned code;
};

typedef void digit_function(const struct request *request, uint32_t rest, unsigned count);

/* clang-format off */
#define DIGITS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(a) X(b) X(c) X(d) X(e) X(f)
#define DECLARE_DIGIT(digit) EXPORT digit_function offtrace_digit_##digit;
#define LIST_DIGIT(digit) offtrace_digit_##digit,

/* They are exported so that a stripped module still names them. The comment keeps them apart, and
 * each on the stack. */
DIGITS(DECLARE_DIGIT)
static digit_function *const digits[] = {DIGITS(LIST_DIGIT)};

#define DEFINE_DIGIT(digit) \
	__attribute__((noinline)) \
	void offtrace_digit_##digit(const struct request *request, uint32_t rest, unsigned count) \
	{ \
		if (count) \
			digits[rest % LENGTH(digits)](request, rest >> DIGIT_BITS, count - 1); \
		else \
			VALGRIND_DO_CLIENT_REQUEST_STMT(request->code, request->addresses.begin, \
							range_size(request->addresses), 0, 0, 0); \
		__asm__ volatile("# " #digit); \
	}
DIGITS(DEFINE_DIGIT)
/* clang-format on */

static void request_under(struct request request, uint32_t number, unsigned count)
{
	digits[number % LENGTH(digits)](&request, number >> DIGIT_BITS, count - 1);
}

void taint_range(struct range addresses, uint32_t label)
{
	request_under((struct request){addresses, VG_USERREQ__MAKE_MEM_UNDEFINED}, label,
		      ENGINE_LABEL_DIGITS);
}

void taint_use(struct range addresses, uint64_t variety)
{
	request_under((struct request){addresses, VG_USERREQ__CHECK_MEM_IS_DEFINED},
		      (uint32_t)variety, VARIETY_DIGITS);
}

void taint_clear_range(struct range addresses)
{
	VALGRIND_MAKE_MEM_DEFINED(addresses.begin, range_size(addresses));
}

bool taint_get(struct range addresses, struct lines *undefined)
{
	const size_t size = range_size(addresses);

	if (VALGRIND_GET_VBITS(addresses.begin, validity, size) != REQUEST_DONE)
		return false;
	lines_differing(undefined, (const char *)validity, defined, size);
	return true;
}

/* A byte of ones for each of 8 bits. */
static uint64_t spread_bits(uint8_t bits)
{
	const uint64_t own_bit = bits * UINT64_C(0x0101010101010101) & UINT64_C(0x8040201008040201);

	return ((own_bit + UINT64_C(0x7f7f7f7f7f7f7f7f)) >> 7 & UINT64_C(0x0101010101010101)) *
	       0xff;
}

/* After taint_get. It leaves the origins alone. */
static void store_validity(struct range addresses, const struct lines *bytes, bool is_undefined)
{
	FOR_EACH_LINE_WORD(line) {
		unsigned char *at = validity + line * MARKS_PER_WORD;

		for (uint64_t rest = bytes->words[line], eight; rest; rest >>= 8, at += 8) {
			memcpy(&eight, at, sizeof(eight));
			eight = is_undefined ? eight | spread_bits(rest)
					     : eight & ~spread_bits(rest);
			memcpy(at, &eight, sizeof(eight));
		}
	}
	(void)VALGRIND_SET_VBITS(addresses.begin, validity, range_size(addresses));
}

/* A defined byte keeps its origin, which memcheck would name for a sum with any undefined one. */
static void clear_origins(struct range addresses, const struct lines *touched)
{
	struct lines undefined;
	struct range span = {0}, run = {0};

	lines_differing(&undefined, (const char *)validity, defined, range_size(addresses));
	FOR_EACH_LINE_WORD(line)
		span_add_word(&span, line * MARKS_PER_WORD, touched->words[line]);
	span.end = smaller(span.end, range_size(addresses));
	run.begin = span.begin;
	FOR_EACH_LINE_WORD(line)
		for (uint64_t rest = whole_groups(undefined.words[line]); rest;) {
			const uint64_t after = rest + (rest & -rest);

			run.end = smaller(line * MARKS_PER_WORD + __builtin_ctzll(rest), span.end);
			if (range_size(run))
				taint_clear_range(
					range_at(addresses.begin + run.begin, range_size(run)));
			run.begin = larger(span.begin,
					   line * MARKS_PER_WORD + (after ? __builtin_ctzll(after)
									  : MARKS_PER_WORD));
			rest &= after;
		}
	run.end = span.end;
	if (range_size(run))
		taint_clear_range(range_at(addresses.begin + run.begin, range_size(run)));
}

static void label_run(struct range addresses, struct range *run, uint32_t label)
{
	if (range_size(*run))
		taint_range(range_at(addresses.begin + run->begin, range_size(*run)), label);
	*run = (struct range){0};
}

/* A request is costly, so a run goes on over defined bytes, and ends only at another's origin. */
static void label_runs(struct range addresses, const struct lines *bytes,
		       const struct lines *undefined, uint32_t label)
{
	struct range run = {0};

	FOR_EACH_LINE_WORD(line) {
		uint64_t own = bytes->words[line];

		for (uint64_t others = undefined->words[line] & ~whole_groups(own); others;) {
			const uint64_t before = (others & -others) - 1;

			span_add_word(&run, line * MARKS_PER_WORD, own & before);
			label_run(addresses, &run, label);
			own &= ~before;
			others &= -(own & -own);
		}
		span_add_word(&run, line * MARKS_PER_WORD, own);
	}
	label_run(addresses, &run, label);
}

void taint_set(struct range addresses, const struct lines *bytes, uint32_t label)
{
	struct lines undefined;

	if (!lines_any(bytes) || !taint_get(addresses, &undefined))
		return;
	label_runs(addresses, bytes, &undefined, label);
	store_validity(addresses, bytes, true);
	clear_origins(addresses, bytes);
}

void taint_clear(struct range addresses, const struct lines *bytes)
{
	if (!lines_any(bytes) || !taint_get(addresses, NULL))
		return;
	store_validity(addresses, bytes, false);
	clear_origins(addresses, bytes);
}

struct fence fence_place(struct range extent, const struct range *closed, size_t count,
			 uint32_t label)
{
	struct range *copy = must_allocate(count, sizeof(*copy));
	char name[sizeof(ENGINE_FENCE) + 10];

	for (size_t index = 0; index < count; index++) {
		copy[index] = closed[index];
		VALGRIND_MAKE_MEM_NOACCESS(closed[index].begin, range_size(closed[index]));
	}
	snprintf(name, sizeof(name), ENGINE_FENCE "%u", label);
	return (struct fence){copy, count,
			      VALGRIND_CREATE_BLOCK(extent.begin, range_size(extent), name)};
}

void fence_remove(struct fence *fence)
{
	if (!fence->closed)
		return;
	for (size_t index = 0; index < fence->count; index++)
		taint_clear_range(fence->closed[index]);
	VALGRIND_DISCARD(fence->handle);
	free(fence->closed);
	*fence = (struct fence){0};
}
