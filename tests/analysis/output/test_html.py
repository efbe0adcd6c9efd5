"""The HTML report in headless Chromium, and names that must stay text in every format."""
import json
import os
import re
from pathlib import Path

import pytest
from browser import CONTROL
from harness import compile_program, offtrace, record, source
from pages import page, painted_share, show, shown_length  # noqa: F401

# Each step makes 12 events: 840,000 of them make ten million.
LONG_RUN_STEPS = int(os.environ.get("LONG_RUN_STEPS", 30000))
FIELD_LANE = ".lane.mapping canvas"


def record_steps(*arguments, launcher=()):
    return record(*launcher, compile_program("analysis/steps.c"), *arguments)


def test_findings_come_first_and_tables_sort(page, show):
    show(record_steps(20))

    assert page.texts("section > h2")[:2] == ["Findings", "Timeline"]
    assert page.texts(".finding .id") == ["note[repeated-allocation]"]
    assert "table[0:length]" in page.texts(".finding .message")[0]
    page.click(".folded summary")
    assert "scale" in page.texts(".folded .message")[0]

    def variables():
        return page.texts("#transfers-copies td:first-child")

    page.click("#transfers-copies th:nth-child(6)")
    assert variables() == ["table[0:length]", "field", "field", "scale"]
    page.click("#transfers-copies th:nth-child(6)")
    assert variables() == ["scale", "field", "field", "table[0:length]"]
    page.click("#transfers-copies th:first-child")
    assert variables() == ["field", "field", "scale", "table[0:length]"]


def test_the_timeline_zooms_and_moves(page, show):
    show(record_steps(20))
    whole = shown_length(page)

    assert page.texts("#lanes .lane > span > :first-child")[1:] == [
        "kernels", "to device", "from device", "memory", "field", "table[0:length]", "scale"]
    page.click("#zoom-in")
    assert shown_length(page) == pytest.approx(whole / 2, rel=0.06)
    before = page.texts("#window")
    page.drag(FIELD_LANE, 0.5, 0.4)
    assert page.texts("#window") != before and shown_length(page) == pytest.approx(whole / 2, rel=0.06)
    page.drag("#axis", 0.25, 0.75)
    assert shown_length(page) == pytest.approx(whole / 4, rel=0.06)
    page.mouse("mouseWheel", page.point(FIELD_LANE), deltaX=0, deltaY=-100, modifiers=CONTROL)
    page.settle()
    assert shown_length(page) == pytest.approx(whole / 6, rel=0.06)
    page.press("0")
    assert shown_length(page) == whole


def test_a_click_on_a_mapping_shows_its_history(page, show):
    show(record_steps(20))
    page.click(".finding .link")
    assert page.texts("#history h2") == ["table[0:length]"]
    page.click(".lane.mapping > span")
    page.click("#history .actions button")
    page.press("Escape")
    assert page.evaluate("document.getElementById('history').hidden")
    assert painted_share(page, FIELD_LANE) > 0.6

    page.click(FIELD_LANE)
    assert page.texts("#history h2") == ["field"]
    assert list(zip(*(page.texts(f"#history td:nth-child({column})") for column in (2, 3, 5, 6)))) == [
        ("steps.c:14", "map(to) creates it", "1", ""),
        ("steps.c:14", "copy to the device (map)", "", ""),
        ("steps.c:16", "map(tofrom) finds it; no copy, because it is already present", "2", "× 20"),
        ("steps.c:16", "map(tofrom) leaves it; no copy, because it is still referenced", "1", "× 20"),
        ("steps.c:19", "map(from) deletes it", "0", ""),
        ("steps.c:19", "copy from the device (map)", "", "")]


def test_a_long_history_keeps_both_its_ends(page, show):
    show(record(compile_program(source("""
        int main(void) {
            static char data[100];
        #pragma omp target data map(alloc : data)
            for (int size = 1; size <= 100; size++) {
        #pragma omp target update from(data[0 : size])
            }
        }"""))))
    page.click(".lane.mapping > span")
    sizes = [f"{size} B" for size in [*range(1, 16), *range(90, 101)]]
    assert page.texts("#history td:nth-child(4)") == ["", *sizes, ""]
    assert page.texts("#history td[colspan]")[0].startswith("74 more rows")


def test_a_long_run_is_grouped_and_loses_nothing(page, show):
    path = show(record_steps(LONG_RUN_STEPS, 4))
    lanes = page.evaluate("[...document.querySelectorAll('#lanes canvas')].map(({lane}) => [lane.name, lane.count, lane.spans.length])")
    counts = {name: count for name, count, _ in lanes}

    assert path.stat().st_size < 5e6
    assert sum(spans for _, _, spans in lanes) <= 60000
    assert counts["kernels"] == counts["table[0:length]"] == LONG_RUN_STEPS
    assert counts["to device"] == 2 * LONG_RUN_STEPS + 1
    assert "drawn as one bar" in page.texts("#resolution")[0]
    page.point(".lane.kernels canvas")
    assert painted_share(page, ".lane.kernels canvas") > 0.2


def test_each_rank_has_its_lanes(page, show):
    show(record_steps(2, launcher=["mpiexec", "-n", 3]))
    assert page.texts(".process summary") == ["rank 0", "rank 1", "rank 2"]
    assert len(page.texts(".lane.kernels")) == 2
    page.click(".process:last-child summary")
    assert len(page.texts(".lane.kernels")) == 3
    assert page.texts("#transfers-imbalance td:first-child") == ["offloading", "kernels", "copies"]


def test_a_program_that_never_offloads_is_not_shown_as_clean(page, show):
    show(record("true", on_device=False))
    assert page.texts(".notice.incomplete") and not page.texts(".finding.none")


def test_hostile_names_stay_text_in_every_format(page, show):
    recording = record(compile_program("analysis/output/hostile_names.cpp"))
    variable = 'v->x[0:n + 0 * sizeof ("</script><b>&amp")]'
    file = '"><img src=x onerror=alert(1)><!--<script>\x1b[31m café \ufffd\\.cpp'
    escaped_file = file.replace("\x1b", "\\x1b")

    show(recording)
    page.click(".finding .link")
    assert page.evaluate("[document.images.length, document.scripts.length]") == [0, 2]
    assert page.texts("#history h2") == [variable]
    assert variable in page.texts("#transfers-copies td")
    assert page.texts(".finding .places code")[0] == f"{escaped_file}:2"
    assert page.texts("#transfers-kernels td")[0].startswith("operator<(Vector const&, Vector const&)")

    assert recording.report.finding("repeated-allocation", variable)["locations"][0]["file"].endswith(file)

    events = json.loads(offtrace("timeline", recording.trace).stdout)["traceEvents"]
    assert {event["args"]["at"] for event in events if event["name"] == variable} == {f"{file}:2"}

    for command in (["report", "--all"], ["log"]):
        text = offtrace(*command, recording.trace).stdout
        assert variable in text and "\\x1b[31m café" in text and "\x1b" not in text
