/* Static schedules: a loop's iterations are dealt to the teams, and a team's to its threads. */
#include <stdbool.h>

#include "src/flang/device_library.h"

struct span {
	uint64_t begin, end;
};

/* One of several teams or threads, and the size of the chunks that are dealt to them; or 0. */
struct member {
	uint64_t number, count, chunk;
};

/* A member's chunks that are still to come. */
struct share {
	struct span rest;
	uint64_t chunk, stride;
};

static const struct member alone = {.count = 1};

static uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t multiply_capped(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static void skip(struct span *span, uint64_t count)
{
	span->begin += smaller(count, span->end - span->begin);
}

/* Without a chunk size each member gets one chunk, and their sizes differ by at most 1. */
static struct share share_of(struct span whole, struct member member)
{
	const uint64_t each = (whole.end - whole.begin) / member.count;
	const uint64_t spare = (whole.end - whole.begin) % member.count;

	if (member.chunk) {
		skip(&whole, multiply_capped(member.number, member.chunk));
		return (struct share){whole, member.chunk,
				      multiply_capped(member.count, member.chunk)};
	}
	skip(&whole, member.number * each + smaller(member.number, spare));
	return (struct share){whole, each + (member.number < spare), UINT64_MAX};
}

static bool take_chunk(struct share *share, struct span *chunk)
{
	struct span *rest = &share->rest;

	*chunk = (struct span){rest->begin,
			       rest->begin + smaller(share->chunk, rest->end - rest->begin)};
	skip(rest, share->stride);
	return chunk->begin < chunk->end;
}

/* A body that takes 32 bits reads the lower half of the same register. */
typedef void loop_body(uint64_t index, void *argument);

static void run_share(loop_body *body, void *argument, uint64_t trips, struct member team,
		      struct member thread)
{
	struct share of_team = share_of((struct span){0, trips}, team);

	for (struct span outer; take_chunk(&of_team, &outer);) {
		struct share of_thread = share_of(outer, thread);

		for (struct span inner; take_chunk(&of_thread, &inner);)
			for (uint64_t i = inner.begin; i < inner.end; i++)
				body(i, argument);
	}
}

static struct member this_team(uint64_t chunk)
{
	return (struct member){(uint64_t)omp_get_team_num(), (uint64_t)omp_get_num_teams(), chunk};
}

static struct member this_thread(uint64_t threads, uint64_t chunk)
{
	return (struct member){(uint64_t)omp_get_thread_num(), threads ?: 1, chunk};
}

#define NATURAL(number) ((number) > 0 ? (uint64_t)(number) : 0)
#define RUN(team, thread) \
	run_share((loop_body *)(void (*)(void))body, argument, NATURAL(trips), team, thread)

/*
 * Flang leaves out the barrier that ends a `do` construct, and does not say whether it has nowait.
 * A barrier is right either way.
 */
#define DEFINE_LOOPS(suffix, type) \
	void __kmpc_for_static_loop_##suffix(LOOP_PARAMETERS(type), type threads, \
					     type thread_chunk) \
	{ \
		RUN(alone, this_thread(NATURAL(threads), NATURAL(thread_chunk))); \
		__kmpc_barrier(location, __kmpc_global_thread_num(location)); \
	} \
	void __kmpc_distribute_static_loop_##suffix(LOOP_PARAMETERS(type), type team_chunk) \
	{ \
		(void)location; \
		RUN(this_team(NATURAL(team_chunk)), alone); \
	} \
	void __kmpc_distribute_for_static_loop_##suffix(LOOP_PARAMETERS(type), type threads, \
							type team_chunk, type thread_chunk) \
	{ \
		(void)location; \
		RUN(this_team(NATURAL(team_chunk)), \
		    this_thread(NATURAL(threads), NATURAL(thread_chunk))); \
	}

FOR_EACH_LOOP_TYPE(DEFINE_LOOPS)
