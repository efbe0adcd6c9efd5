"""Follows each kind of advice: the program is then right, and the finding is gone.

The programs and their edits are in advice_rows.py.
"""
import re
from pathlib import Path

import pytest
from harness import SOURCE, compile_program, record, source
from harness.cases import Case

from advice_rows import CHECKED, ROWS
from plugins.cuda.fake_driver import record_on_fake
from snippets import Outcome, compile_snippets, record_snippets


def is_snippet(row):
    return isinstance(row.program, str) and not row.program.startswith("/*")


def text_of(row):
    return row.program.read_text() if isinstance(row.program, Path) else row.program


def followed(row, outcome):
    """The row's program, edited as the report's fix says."""
    fixes = [finding["fix"] for finding in outcome.report.findings(row.id, row.variable)]
    matches = [match for fix in fixes if (match := re.search(row.says, fix))]
    assert matches, f"no fix says {row.says}: {fixes or outcome.report['findings']}"

    def filled(template):
        return re.sub(r"\{(\d)\}", lambda number: matches[0][int(number[1]) + 1], template)

    text = text_of(row)
    for old, new in row.edits.items():
        assert filled(old) in text
        text = text.replace(filled(old), filled(new))
    return text


def outcome_of(recording):
    assert recording.report["totals"]["processes"], "the program never reached this runtime"
    return Outcome(recording.status, recording.report)


def run_program(row, text):
    path = source(text, row.name + (row.program.suffix if isinstance(row.program, Path) else ".c"))
    if row.needs_cuda:
        program = compile_program(path, target=re.search(r"--offload-arch=(\w+)", text)[1], debug=False)
        return outcome_of(record_on_fake(program, on_device=False, status=None)[0])
    case = Case(path)
    command = case.build(case.compilers([])[0], fixed=False)
    return outcome_of(record(*command, options=case.words("options"), env=case.env, on_device=False,
                             status=None))


class Snippets:
    """One program for all, and one recording for all that can share it."""

    def __init__(self, texts):
        self.program = compile_snippets(texts)
        shared = [row.name for row in ROWS if row.name in texts and row.alone is None]
        self.shared = record_snippets(self.program, shared, CHECKED)
        self.alone = {}

    def outcome(self, row):
        if row.alone is not None and row.name not in self.alone:
            self.alone[row.name] = outcome_of(
                record(self.program, row.name, options=row.alone, status=None))
        return self.shared.get(row.name) or self.alone[row.name]


@pytest.fixture(scope="module")
def snippets(tmp_path_factory):
    """Before and after. A row whose fix cannot be followed is left to fail in its own test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("advice"))
        rows = list(filter(is_snippet, ROWS))
        faulty = Snippets({row.name: row.program for row in rows})
        texts = {}
        for row in rows:
            try:
                texts[row.name] = followed(row, faulty.outcome(row))
            except AssertionError:
                continue
        return faulty, Snippets(texts)


@pytest.mark.parametrize("row", [
    pytest.param(row, id=f"{row.id}-{row.name}", marks=[pytest.mark.cuda] * row.needs_cuda)
    for row in ROWS])
def test_the_fix_makes_the_program_right_and_ends_the_finding(row, request):
    if is_snippet(row):
        faulty, mended = request.getfixturevalue("snippets")
        followed(row, faulty.outcome(row))
        after = mended.outcome(row)
    else:
        after = run_program(row, followed(row, run_program(row, text_of(row))))
    assert after.status == 0
    after.report.assert_clean()
    assert after.report.findings(row.id, row.variable) == []


def test_every_finding_has_a_row():
    declared = {id for path in (SOURCE / "analysis/checks").rglob("*.c")
                for id in re.findall(r'\{"([a-z-]+)", SEVERITY_', path.read_text())}
    assert declared == {row.id for row in ROWS}
