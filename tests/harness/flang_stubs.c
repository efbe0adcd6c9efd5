/* Flang calls these two functions of the GPU's device library even in code for the host device. */
int __kmpc_target_init(void *kernel_environment, void *launch_environment);
void __kmpc_target_deinit(void);

int __kmpc_target_init(void *kernel_environment, void *launch_environment)
{
	(void)kernel_environment;
	(void)launch_environment;
	return -1; /* This thread runs the user's code. */
}

void __kmpc_target_deinit(void)
{
}
