/*
 * The steady temperature of a square plate with a heater in the middle and cold edges, by Jacobi
 * iteration, for three settings of the heater. Twice the power should give twice the temperature.
 *
 * It does not: solve() forgets to release one array, so from the second call on its map(to:) finds
 * the array present and copies nothing. Build with -DFIX for the cure.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	SIDE = 64,
	CELLS = SIDE * SIDE,
	SWEEP_PAIRS = 200
};

static void set_heater(double *heater, double power)
{
	for (int y = 3 * SIDE / 8; y < 5 * SIDE / 8; y++)
		for (int x = 3 * SIDE / 8; x < 5 * SIDE / 8; x++)
			heater[y * SIDE + x] = power;
}

static void sweep(double *to, const double *from, const double *heater)
{
#pragma omp target teams distribute parallel for
	for (int y = 1; y < SIDE - 1; y++) {
		for (int i = y * SIDE + 1; i < (y + 1) * SIDE - 1; i++) {
			double around = from[i - 1] + from[i + 1] + from[i - SIDE] + from[i + SIDE];

			to[i] = (around + heater[i]) / 4;
		}
	}
}

/* Returns the temperature at the centre. */
static double solve(double *plate, double *next, const double *heater)
{
	memset(plate, 0, sizeof(double[CELLS]));
	memset(next, 0, sizeof(double[CELLS]));
#pragma omp target enter data map(to : plate[:CELLS], next[:CELLS], heater[:CELLS])
	for (int i = 0; i < SWEEP_PAIRS; i++) {
		sweep(next, plate, heater);
		sweep(plate, next, heater);
	}
#pragma omp target exit data map(from : plate[:CELLS]) map(release : next[:CELLS])
#ifdef FIX
#pragma omp target exit data map(release : heater[:CELLS])
#endif
	return plate[CELLS / 2 + SIDE / 2];
}

int main(void)
{
	static double plate[CELLS], next[CELLS], heater[CELLS];

	for (int power = 1; power <= 4; power *= 2) {
		set_heater(heater, power);
		printf("power %d: %6.1f degrees\n", power, solve(plate, next, heater));
	}
	return EXIT_SUCCESS;
}
