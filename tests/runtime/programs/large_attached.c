/* Copies of a large array in which pointers are attached: alone, in a dense run, and at both ends.
 */
#include <assert.h>
#include <stdlib.h>

enum {
	CELLS = 40000
};

struct cell {
	long *pointer;
	long values[6];
	long *last;
};

static long target[4] = {5};

static int is_attached(int cell)
{
	return !cell || cell == 9000 || (cell >= 20000 && cell < 30000 && cell % 7 == 0);
}

static void fill(struct cell *cells, long base)
{
	for (int i = 0; i < CELLS; i++)
		cells[i].values[0] = cells[i].values[5] = base + i;
}

int main(void)
{
	struct cell *cells = calloc(CELLS, sizeof(*cells)), *end = &cells[CELLS - 1];
	long wrong = 0;

#pragma omp target enter data map(to : cells[:CELLS], target)
	for (int i = 0; i < CELLS; i++) {
		struct cell *cell = &cells[i];

		cell->pointer = is_attached(i) ? target : NULL;
		if (cell->pointer) {
#pragma omp target enter data map(always, to : cell->pointer[:4])
		}
	}
	end->last = target;
#pragma omp target enter data map(always, to : end->last[:4])
	target[0] = 6;
	fill(cells, 100);
#pragma omp target update to(cells[:CELLS])
	fill(cells, 0);
#ifndef NO_KERNELS
#pragma omp target map(wrong)
	for (int i = 0; i < CELLS; i++)
		wrong += (cells[i].pointer && *cells[i].pointer != 5) ||
			 (cells[i].last && *cells[i].last != 5);
#endif
#pragma omp target update from(cells[:CELLS])
	for (int i = 0; i < CELLS; i++)
		wrong += cells[i].values[0] != 100 + i || cells[i].values[5] != 100 + i ||
			 cells[i].pointer != (is_attached(i) ? target : NULL);
	assert(!wrong && end->last == target);
	free(cells);
}
