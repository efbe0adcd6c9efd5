/* Launches once from main, and once after every exit handler. */
static void launch(void)
{
#pragma omp target
	;
}

__attribute__((destructor)) static void finish(void)
{
	launch();
}

int main(void)
{
	launch();
	return 0;
}
