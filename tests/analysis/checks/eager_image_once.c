/*
 * A faulty image_once, to prove the race detector on: only one thread initialises the image, but it
 * lets the others in before the constructors have run.
 */
#include "tests/analysis/checks/faulty_steps.h"

void image_once(struct module *module)
{
	registry_lock();

	const bool is_first = module->state == MODULE_PENDING;

	if (is_first)
		module->state = MODULE_LOADING;
	while (!is_first && module->state != MODULE_READY)
		registry_sleep();
	registry_unlock();
	if (!is_first)
		return;
	faulty_load(module);
	faulty_publish(module);
	faulty_construct(module);
}
