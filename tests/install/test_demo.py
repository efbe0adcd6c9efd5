"""The demo's solver gets a wrong answer, the report says why, and the cure works."""
from harness import SOURCE, compile_program, record

HEAT = SOURCE / "doc/demo/heat.c"


def solve(*flags):
    recording = record(compile_program(HEAT, flags=["-O2", *flags]), options=["--check-data"])
    return [float(line.split()[2]) for line in recording.stdout.splitlines()], recording.report


def test_the_report_names_the_array_that_was_never_released():
    (first, second, third), report = solve()
    assert first == second == third
    assert {finding["id"] for finding in report.alarms()} == {"mapping-leak", "stale-device-data"}
    assert all("heater" in finding["variable"] for finding in report.alarms())


def test_the_cure_gives_the_right_answer_and_a_clean_report():
    (first, second, third), report = solve("-DFIX")
    assert abs(second - 2 * first) < 0.2 and abs(third - 4 * first) < 0.4 and first > 1
    report.assert_clean()
