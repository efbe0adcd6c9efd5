/* Ends, or fails to, in the way that the argument names. It prints a line once it is stuck. */
#include <cstdlib>
#include <omp.h>
#include <string>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

#include "others_asleep.h"

#pragma omp declare target
static void block()
{
	await_others_asleep();
	write(STDOUT_FILENO, "stuck\n", 6);
	for (;;)
		pause();
}

struct Gate {
	Gate()
	{
		if (!omp_is_initial_device() && getenv("BLOCK_CONSTRUCTOR"))
			block();
	}
};
Gate gate;
#pragma omp end declare target

static void block_in_kernel()
{
#pragma omp target /* BLOCK */
	block();
}

static void crash_in_kernel()
{
	int *cells = reinterpret_cast<int *>(16);

#pragma omp target    /* KERNEL */
	cells[0] = 1; /* STATEMENT */
}

static void crash_in_copy()
{
	char *sealed = static_cast<char *>(mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));

#pragma omp target enter data map(to : sealed [0:4096]) /* COPY */
}

static void loop()
{
	for (int done = 0, turn = 1; !done; turn++, usleep(1000)) {
#pragma omp target
		done = 1;
		if (turn == 3)
			write(STDOUT_FILENO, "stuck\n", 6);
	}
}

int main(int, char **argv)
{
	const std::string mode = argv[1];
	static double field[100];

	if (mode == "constructor") {
		std::thread(block_in_kernel).detach();
		block_in_kernel();
	}
#pragma omp target enter data map(to : field) /* ENTER */
	if (mode == "kernel")
		crash_in_kernel();
	if (mode == "copy")
		crash_in_copy();
	if (mode == "host")
		abort(); /* ABORT */
	if (mode == "device") {
#pragma omp target device(99) /* DEVICE */
		;
	}
	if (mode == "block")
		block_in_kernel();
	if (mode == "idle")
		block();
	if (mode == "loop")
		loop();
	if (mode == "_exit")
		_exit(0);
	if (mode == "exec")
		execlp("true", "true", nullptr);
#pragma omp target exit data map(delete : field)
}
