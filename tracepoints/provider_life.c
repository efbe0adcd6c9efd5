#include "tracepoints/provider_life.h"

#include <lttng/tracepoint.h>
#include <lttng/urcu/urcu-ust.h>
#include <lttng/ust-fork.h>

#include "tracepoints/provider_writer.h"

static const struct provider_hooks *hooks;
static __thread sigset_t mask_before_fork;

static void on_state_dump(void *data, void *session)
{
	(void)data;
	(void)session;
	writer_is_dumping = true;
	hooks->dump_state();
	writer_is_dumping = false;
}

/*
 * LTTng-UST passes its own lttng_ust_statedump:start whenever a session starts or asks for a dump,
 * whether or not that event is enabled. A probe on it reaches even a program that is idle. LTTng
 * itself refuses the probe if that tracepoint's signature is ever another.
 */
void provider_connect(const struct provider_hooks *runtime)
{
	hooks = runtime;
	lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "start",
					       (void (*)(void))on_state_dump, NULL,
					       "struct lttng_ust_session *, session");
}

/* This file is linked last, so this runs before the destructors that unregister the events. */
__attribute__((destructor)) static void make_last_call(void)
{
	/* A signal handler that calls exit() inside an event would leave LTTng waiting for it. */
	while (lttng_ust_urcu_read_ongoing())
		lttng_ust_urcu_read_unlock();
	if (hooks)
		hooks->last_call();
}

void provider_before_fork(void)
{
	lttng_ust_before_fork(&mask_before_fork);
}

void provider_after_fork_in_parent(void)
{
	lttng_ust_after_fork_parent(&mask_before_fork);
}

void provider_after_fork_in_child(void)
{
	writer_forget_row();
	lttng_ust_after_fork_child(&mask_before_fork);
}
