/* Eight threads reach the first region together: the device constructor runs once, before any
 * kernel.
 * repeat: 10
 */
#include <atomic>
#include <thread>
#include <vector>

#pragma omp declare target
int constructed;
struct Slow {
	int value;
	Slow()
	{
		for (volatile int i = 0; i < 2000000; i = i + 1) {
		}
		value = 42;
		constructed++;
	}
};
Slow slow;
#pragma omp end declare target

static std::atomic<int> ready, wrong;

static void work()
{
	int seen = 0;
	for (ready++; ready < 8;)
		std::this_thread::yield();
#pragma omp target map(from : seen)
	seen = slow.value + constructed;
	wrong += seen != 43;
}

int main()
{
	std::vector<std::thread> threads;
	for (int i = 0; i < 8; i++)
		threads.emplace_back(work);
	for (auto &thread : threads)
		thread.join();
	return wrong;
}
