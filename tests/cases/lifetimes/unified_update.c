/* Under unified shared memory, nothing needs to be mapped or released. */
#pragma omp requires unified_shared_memory
int main(void)
{
	int data[8] = {0};
#pragma omp target update to(data)
#pragma omp target enter data map(to : data)
#pragma omp target
	data[0] = 1;
#pragma omp target update from(data)
	return data[0] != 1;
}
