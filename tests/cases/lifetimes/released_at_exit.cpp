/* A static destructor and an exit handler release the mappings.
 * clang: 19
 */
#include <cstdlib>
static int first[64], second[64];
static struct Owner {
	~Owner()
	{
#pragma omp target exit data map(delete : first)
	}
} owner;
int main()
{
#pragma omp target enter data map(to : first, second)
	std::atexit([] {
#pragma omp target exit data map(delete : second)
	});
}
