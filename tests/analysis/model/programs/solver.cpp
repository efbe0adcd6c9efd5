/* Arrays that only their callers tell apart. The first argument chooses what goes wrong. */
#include <cstring>
#include <offtrace.h>
#include <stdexcept>
#include <vector>

#include "field.hpp"

using Field = std::vector<double, Mirrored<double>>;

static inline __attribute__((always_inline)) Field *make_field(int size)
{
	return new Field(size); /* MAKE */
}

static __attribute__((noinline)) Field *make_energy()
{
	Field *field = make_field(100000); /* ENERGY */

	field->back() = 1;
	return field;
}

static __attribute__((noinline)) Field *make_flux()
{
	Field *field = make_field(300000); /* FLUX */

	field->back() = 1;
	return field;
}

static __attribute__((noinline)) void sweep(double *values, long last)
{
#pragma omp target teams distribute parallel for /* SWEEP */
	for (long i = 0; i < 2; i++)
		values[i * last] = 1; /* STATEMENT */
	values[0]++;
}

static bool exceptions_still_work()
{
	try {
		throw std::runtime_error("caught");
	} catch (const std::exception &) {
		return true;
	}
}

int main(int, char **argv)
{
	Field density(1000);	       /* DENSITY */
	Field *energy = make_energy(); /* FIRST */
	Field *flux = make_flux();     /* SECOND */

	if (!std::strcmp(argv[1], "label")) {
		offtrace_label(energy->data(), "energy");
		offtrace_label(flux->data() + 5, "the <flux>");
	}
	sweep(flux->data(), std::strcmp(argv[1], "kernel") ? 1 : 1L << 40); /* CALL */
	if (!std::strcmp(argv[1], "host"))
		*static_cast<volatile double *>(nullptr) = 1; /* HOST */
	if (!std::strcmp(argv[1], "right")) {
		delete energy;
		delete flux;
	}
	return !exceptions_still_work();
}
