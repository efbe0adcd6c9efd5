/*
 * Threads reach their first construct while a device constructor waits for them. The argument says
 * what the second half of them do: launch like the first, or update the global of that name.
 */
#include <atomic>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#include "others_asleep.h"

#pragma omp declare target
int scale = 1, other = 1, indirect = 1;
struct Slow {
	Slow() : value(42)
	{
		usleep(100000); /* The least time that the report must show for it. */
		await_others_asleep();
	}
	virtual int read()
	{
		return indirect;
	}
	int value;
};
Slow slow;
#pragma omp end declare target

static std::atomic<int> arrived, wrong;

static void launch()
{
	int seen = 0;
#pragma omp target map(from : seen) /* LAUNCH */
	seen = slow.value + (scale < 0);
	wrong += seen != 42;
}

static void update(const std::string &name)
{
	if (name == "scale") {
#pragma omp target update to(scale) /* UPDATE */
	} else if (name == "other") {
#pragma omp target update to(other)
	} else if (name == "indirect") {
#pragma omp target update to(indirect)
	} else {
		launch();
	}
}

int main(int, char **argv)
{
	const int count = 4;
	std::vector<std::thread> threads;

	for (int i = 0; i < count; i++)
		threads.emplace_back([=] {
			for (arrived++; arrived < count;)
				std::this_thread::yield();
			i < count / 2 ? launch() : update(argv[1]);
		});
	for (auto &thread : threads)
		thread.join();
	return wrong != 0;
}
