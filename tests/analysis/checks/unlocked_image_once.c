/*
 * A faulty image_once, to prove the race detector on: it reads "pending" under the lock, drops the
 * lock, and so lets every thread that arrives in time initialise the image.
 */
#include "tests/analysis/checks/faulty_steps.h"

void image_once(struct module *module)
{
	registry_lock();

	const bool is_pending = module->state != MODULE_READY;

	registry_unlock();
	if (!is_pending)
		return;
	faulty_load(module);
	faulty_construct(module);
	faulty_publish(module);
}
