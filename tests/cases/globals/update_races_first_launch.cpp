/* While the globals are pending, one thread updates one and another starts a kernel that reads it.
 * Which goes first is chance.
 * expect: pending-globals-race scale
 */
#include <chrono>
#include <thread>

#pragma omp declare target
struct Slow {
	Slow()
	{
		for (volatile long i = 0; i < 300000000; i = i + 1) {
		}
	}
};
Slow slow;
int scale = 1;
#pragma omp end declare target

static void configure()
{
	std::this_thread::sleep_for(std::chrono::milliseconds(10));
	scale = 7;
#pragma omp target update to(scale) /* HERE */
}

int main()
{
	int seen = 0;
	std::thread other(configure);
#ifdef FIX
	other.join();
#endif
#pragma omp target map(from : seen) /* HERE */
	seen = scale;
#ifndef FIX
	other.join();
#endif
	return seen != 7;
}
