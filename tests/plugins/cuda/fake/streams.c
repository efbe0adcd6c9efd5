/* Streams, whose work is put off until someone waits for it, and events. */
#include <stdlib.h>

#include "fake.h"

struct CUstream_st {
	CUstream next;
	CUcontext context;
	struct fake_operation *first;
	struct fake_operation **end;
	bool has_kernel;
	bool is_of_library;
};

struct CUevent_st {
	CUevent next;
	CUcontext context;
	CUstream pending_in;
	uint64_t time; /* 0 until it has been reached. */
};

struct record {
	struct fake_operation operation;
	CUevent event;
};

static CUstream streams;
static CUevent events;
static uint64_t now = 1;
static bool have_met;

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
	FAKE_CALL(NEEDS_CONTEXT);
	CUstream stream = fake_allocate(sizeof(*stream));

	FAKE_REQUIRE(Flags == CU_STREAM_NON_BLOCKING, "the stream would block the default one");
	*stream = (struct CUstream_st){
		.next = streams, .context = fake_current, .end = &stream->first};
	*phStream = streams = stream;
	return CUDA_SUCCESS;
}

void fake_stream_add(CUstream stream, struct fake_operation *operation)
{
	FAKE_REQUIRE(stream, "the default stream is used");
	if (!operation->context)
		operation->context = fake_current;
	FAKE_REQUIRE(stream->context == operation->context && stream->context->is_retained,
		     "the stream is of another context, or of a destroyed one");
	*stream->end = operation;
	stream->end = &operation->next;
	stream->has_kernel |= operation->is_kernel;
	fake_signal();
}

static void meet_other_kernels(void)
{
	while (!have_met) {
		uint64_t in_flight = 0;

		for (CUstream stream = streams; stream; stream = stream->next)
			in_flight += stream->has_kernel;
		have_met = in_flight >= fake_setting("FAKE_CUDA_MEET", 0);
		FAKE_REQUIRE(have_met || fake_await(), "the kernels do not overlap");
	}
}

CUresult fake_stream_drain(CUstream stream)
{
	if (stream->has_kernel)
		meet_other_kernels();
	while (stream->first) {
		struct fake_operation *operation = stream->first;

		stream->first = operation->next;
		if (!stream->context->fault)
			now += operation->run(operation);
		free(operation);
	}
	stream->end = &stream->first;
	stream->has_kernel = false;
	return stream->context->fault;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
	FAKE_CALL(NEEDS_INIT);
	FAKE_REQUIRE(hStream, "the default stream is used");
	return fake_stream_drain(hStream);
}

CUresult cuCtxSynchronize(void)
{
	FAKE_CALL(NEEDS_CONTEXT);
	for (CUstream stream = streams; stream; stream = stream->next)
		if (stream->context == fake_current)
			fake_stream_drain(stream);
	return fake_current->fault;
}

CUstream fake_library_stream(void)
{
	CUstream stream = NULL;

	FAKE_REQUIRE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS,
		     "the library gets no stream");
	stream->is_of_library = true;
	return stream;
}

void fake_library_streams_drain(void)
{
	for (CUstream stream = streams; stream; stream = stream->next)
		if (stream->is_of_library && stream->context == fake_current)
			fake_stream_drain(stream);
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
	FAKE_CALL(NEEDS_CONTEXT);
	CUevent event = fake_allocate(sizeof(*event));

	FAKE_REQUIRE(Flags == CU_EVENT_DEFAULT, "the event could not be timed");
	*event = (struct CUevent_st){.next = events, .context = fake_current};
	*phEvent = events = event;
	return CUDA_SUCCESS;
}

static uint64_t reach_event(const struct fake_operation *operation)
{
	CUevent event = ((const struct record *)operation)->event;

	event->pending_in = NULL;
	event->time = now;
	return 0;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
	FAKE_CALL(NEEDS_CONTEXT);
	struct record *record = fake_allocate(sizeof(*record));

	FAKE_REQUIRE(hEvent->context == fake_current, "the event is not of the current context");
	*record = (struct record){{.run = reach_event}, hEvent};
	hEvent->pending_in = hStream;
	hEvent->time = 0;
	fake_stream_add(hStream, &record->operation);
	return CUDA_SUCCESS;
}

CUresult fake_event_drain(CUevent event)
{
	return event->pending_in ? fake_stream_drain(event->pending_in) : CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
	FAKE_CALL(NEEDS_CONTEXT);
	FAKE_REQUIRE(start->time && end->time, "an event has not been reached");
	FAKE_REQUIRE(start->time <= end->time, "the end comes before the start");
	*milliseconds = (float)(end->time - start->time) / 1e6F;
	return CUDA_SUCCESS;
}
