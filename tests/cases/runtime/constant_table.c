/* The implicit map of a constant is tofrom, and its copy back must not touch read-only memory. */
const int binomials[] = {1, 3, 3, 1};
static const char *const words[] = {"in", "memory that is read-only once it is relocated"};

int main(int count, char **arguments)
{
	int seen = 0;

	(void)arguments;
#pragma omp target data map(words)
#pragma omp target map(from : seen)
	seen = binomials[count];
	return seen != 3;
}
