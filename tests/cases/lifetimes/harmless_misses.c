/* Nothing is asked to be copied, so finding nothing is no fault. */
int main(int argc, char **argv)
{
	int data[8] = {0}, none = argc - 1, result;
#pragma omp target update to(data[:none])
#pragma omp target exit data map(from : data[:none])
#pragma omp target exit data map(release : data)
#pragma omp target exit data map(delete : data)
#pragma omp target map(from : result)
	result = 0;
	return result;
}
