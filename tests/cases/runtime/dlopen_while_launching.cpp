/* One thread loads a library while seven launch. LLVM 19 and 22 deadlock on the loader's lock in
 * some runs.
 * library: dlopen
 * repeat: 20
 */
#ifdef LIB
#pragma omp declare target
struct Seven {
	int value;
	Seven()
	{
		value = 7;
	}
};
Seven seven;
#pragma omp end declare target
extern "C" int work()
{
	int seen = 0;
#pragma omp target map(from : seen)
	seen = seven.value;
	return seen;
}
#else
#include <atomic>
#include <dlfcn.h>
#include <thread>
#include <vector>

#pragma omp declare target
int answer = 42;
#pragma omp end declare target

static std::atomic<int> started, stop, wrong;

static void launch()
{
	int seen = 0;
#pragma omp target map(from : seen)
	seen = answer;
	wrong += seen != 42;
}

int main(int, char **argv)
{
	std::vector<std::thread> threads;
	for (int i = 0; i < 7; i++)
		threads.emplace_back([] {
			for (launch(), started++; !stop; std::this_thread::yield())
				launch();
		});
	while (started < 7)
		std::this_thread::yield();
	auto work = reinterpret_cast<int (*)()>(dlsym(dlopen(argv[1], RTLD_NOW), "work"));
	wrong += work() != 7;
	stop = 1;
	for (auto &thread : threads)
		thread.join();
	return wrong != 0;
}
#endif
