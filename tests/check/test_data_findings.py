"""Each faulty scenario gets its findings and no other alarm; each correct one gets no alarm."""
import pytest

from scenarios import Build, run_scenarios, scenarios_of

BUILDS = [*(Build(file, *settings) for file in ("copies.c", "memory.c", "correct.c",
                                                 "updates.c")
            for settings in ((19, "-O0"), (19, "-O0", True), (22, "-O2"))),
          Build("classes.cpp", 19, "-O0"), Build("classes.cpp", 22, "-O0"),
          Build("process.c", 19, "-O0"),
          *(Build(file, *settings) for file in ("host_pointers.cpp", "blocks.c")
            for settings in ((19, "-O0"), (19, "-O2"), (22, "-O0"), (22, "-O2")))]
ALL = [pytest.param(scenario, id=f"{scenario.name}-{build}")
       for build in BUILDS for scenario in scenarios_of(build)]
FAULTY = [case for case in ALL if case.values[0].expected]


def matches(finding, severity, id, variable, words):
    return ((finding["severity"], finding["id"]) == (severity, id)
            and variable in (finding["variable"] or "-") and words in finding["message"])


@pytest.mark.parametrize("scenario", FAULTY)
def test_fault_is_found(scenario):
    report, _ = run_scenarios(scenario.build, fixed=False)
    findings = scenario.findings_in(report)
    for expectation in scenario.expected:
        assert sum(matches(finding, *expectation) for finding in findings) == 1, findings
    first = next(finding for finding in findings if matches(finding, *scenario.expected[0]))
    assert scenario.marked <= scenario.lines_named(first)
    assert sum(finding["severity"] != "note" for finding in findings) == sum(
        severity != "note" for severity, *_ in scenario.expected), findings


@pytest.mark.parametrize("scenario", ALL)
def test_correct_program_is_left_alone(scenario):
    report, statuses = run_scenarios(scenario.build, fixed=True)
    findings = scenario.findings_in(report)
    assert report["complete"] and statuses[scenario.name] == "0"
    assert [finding for finding in findings if finding["severity"] != "note"] == []
    for id in [id for _, id, *_ in scenario.expected] + scenario.quiet:
        assert [finding for finding in findings if finding["id"] == id] == []


def test_a_program_that_touches_device_memory_still_runs():
    _, statuses = run_scenarios(Build("process.c", 19, "-O0"), fixed=False)
    assert statuses["host_thread_touches_device_memory"] == "0"
