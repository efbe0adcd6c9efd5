#include "src/check/base/sampling.h"

#include "src/check/base/bytes.h"

#define OCCASION_SLOTS 65536
#define MILLISECOND INT64_C(1000000)
/* A short program is checked throughout. */
#define MOST_CREDIT (160 * MILLISECOND)
#define BURST (20 * MILLISECOND)
#define SHARE_OF_THE_TIME 6

static int64_t credit = MOST_CREDIT;
static uint64_t credit_time;
static bool is_saving;

uint64_t occasion_count(uint64_t step, uint64_t data, enum occasion_kind kind)
{
	static struct occasion {
		uint32_t key, count;
	} occasions[OCCASION_SLOTS];
	const uint64_t numbers[] = {step, data, kind};
	const uint64_t hash = bytes_hash(numbers, sizeof(numbers));
	struct occasion *occasion = &occasions[hash % OCCASION_SLOTS];
	const uint32_t key = hash >> 32;

	/* Two that share a slot would take turns, and each time would be the first. */
	if (occasion->key != key && occasion->count)
		occasion = &occasions[(hash / OCCASION_SLOTS) % OCCASION_SLOTS];
	if (occasion->key != key)
		*occasion = (struct occasion){key, 0};
	return ++occasion->count;
}

bool sampling_has_time(void)
{
	return is_exact || !is_saving;
}

bool sampling_has_plenty(void)
{
	return is_exact || credit > MOST_CREDIT / 3;
}

void sampling_charge(uint64_t start)
{
	const uint64_t now = clock_now();
	const uint64_t elapsed = credit_time ? now - credit_time : 0;

	credit += (int64_t)(elapsed / SHARE_OF_THE_TIME) - (int64_t)(now - start);
	credit = credit < MOST_CREDIT ? credit : MOST_CREDIT;
	credit_time = now;
	is_saving = credit < (is_saving ? BURST : 0);
}

void sampling_admit(enum blind_spot reason, uint64_t origin, uint64_t mapping, uint32_t variable)
{
	if (occasion_count(reason, origin, OCCASION_UNCHECKED) == 1)
		EMIT(unchecked, .reason = reason, .mapping = mapping, .variable = variable);
}
