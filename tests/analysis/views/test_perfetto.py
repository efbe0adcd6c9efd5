"""`offtrace timeline`."""
import json
from collections import Counter, defaultdict

import pytest
from harness import babeltrace, compile_program, offtrace, record, source

TABLE_BYTES = 8 << 17


@pytest.fixture
def trace():
    return record(compile_program("analysis/steps.c"), 10).trace


def timeline(trace, *options):
    return json.loads(offtrace("timeline", *options, trace).stdout)["traceEvents"]


def select(events, **wanted):
    return [event for event in events if wanted.items() <= event.items()]


def interval(event):
    """In nanoseconds."""
    start = round(event["ts"] * 1000)
    return start, start + round(event.get("dur", 0) * 1000)


def assert_tracks_nest(events):
    tracks = defaultdict(list)
    for event in select(events, ph="X"):
        tracks[event["pid"], event["tid"]].append(interval(event))
    assert set(tracks) == {(event["pid"], event["tid"]) for event in select(events, name="thread_name")}
    for slices in tracks.values():
        ends = []
        for start, end in sorted(slices, key=lambda pair: (pair[0], -pair[1])):
            ends = [outer for outer in ends if outer > start]
            assert all(end <= outer for outer in ends)
            ends.append(end)


def test_it_holds_kernels_copies_lifetimes_and_memory(trace):
    events = timeline(trace)
    levels = [event["args"]["bytes"] for event in select(events, ph="C")]
    lifetimes = Counter(event["name"] for event in select(events, ph="b"))

    assert len(select(events, cat="kernel", name="main:16")) == 10
    assert [event["args"] for event in select(events, cat="to_device", name="table[0:length]")] == [
        {"at": "steps.c:16", "device": 0, "bytes": TABLE_BYTES}] * 10
    assert lifetimes == {"field": 1, "table[0:length]": 10, "scale": 10}
    assert [event["id2"] for event in select(events, ph="b")] == [event["id2"] for event in select(events, ph="e")]
    assert interval(select(events, ph="e", name="field")[0])[0] >= interval(select(events, cat="from_device")[0])[1]
    assert (max(levels), levels[-1]) == (3 * TABLE_BYTES + 8, 0)
    assert_tracks_nest(events)
    assert json.loads(babeltrace(trace, "-c", "sink.offtrace.timeline").stdout)["traceEvents"] == events


def test_a_window_keeps_what_reaches_into_it(trace):
    kernels = select(timeline(trace), cat="kernel")
    start, end = interval(kernels[3])[0], interval(kernels[5])[1]
    events = timeline(trace, "--from", f"{start}ns", "--to", f"{end}ns")
    timed = [interval(event) for event in events if "ts" in event]

    assert list(map(interval, select(events, cat="kernel"))) == list(map(interval, kernels[3:6]))
    assert all(start <= first and last <= end for first, last in timed)
    assert [interval(event)[0] for event in select(events, cat="mapping", name="field")] == [start, end]
    first_level = select(events, ph="C")[0]
    assert (interval(first_level)[0], first_level["args"]["bytes"]) == (start, 3 * TABLE_BYTES + 8)
    assert select(timeline(trace, "--from", "1000s"), ph="X") == []


def test_threads_api_blocks_and_a_kernel_that_never_ends():
    program = compile_program(source("""
        #include <omp.h>
        int main(void) {
            omp_target_free(omp_target_alloc(5000, 0), 0);
        #pragma omp parallel num_threads(3)
            for (int i = 0; i < 50; i++) {
        #pragma omp target map(to : i)
                {}
            }
        #pragma omp target
            __builtin_trap();
        }"""))
    events = timeline(record(program, status=None).trace)

    assert [event["args"]["bytes"] for event in select(events, ph="C")][:2] == [5000, 0]
    assert len({event["tid"] for event in select(events, cat="kernel")}) == 3
    assert Counter(event["name"] for event in select(events, cat="kernel")) == {"main:6": 150, "main:9": 1}
    assert_tracks_nest(events)
