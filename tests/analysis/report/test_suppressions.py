"""--suppress and --error-exitcode."""
from pathlib import Path

import pytest

from harness import offtrace, read_report


def written(content):
    path = Path("known.supp")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("content", [
    "mapping-leak:grid", "mapping-leak:*", "mapping-leak:^gr*d$", "mapping-leak:loop.c:15",
    "mapping-leak:analysis/loop.c", "mapping-leak:^main$", "*:^grid$",
    "\ufeffmapping-leak:grid\r\n", "# known\r\rmapping-leak:grid\r",
    "\n  # known\n\t mapping-leak : grid  # until the rewrite\n\n",
])
def test_a_rule_suppresses_and_is_counted(leaky_trace, content):
    report = read_report(leaky_trace, "--only", "lifetimes", "--suppress", written(content),
                         "--error-exitcode", 9)
    assert report["findings"] == [] and report["suppressed"] == 1


@pytest.mark.parametrize("content", ["", "# mapping-leak:grid", "not-present:grid",
                                     "mapping-leak:^rid", "mapping-leak:gri$"])
def test_other_rules_leave_the_finding(leaky_trace, content):
    result = offtrace("report", "--suppress", written(content), "--error-exitcode", 9, leaky_trace,
                      status=9)
    assert "mapping-leak" in result.stdout and "suppressed" not in result.stdout


@pytest.mark.parametrize("content, words", [
    ("# known\r\n\r\nmaping-leak:grid", "known.supp:3: unknown finding id 'maping-leak'"),
    ("mapping-leak", "known.supp:1: 'mapping-leak' is not id:pattern"),
    ("mapping-leak:  ", "is not id:pattern"),
    ("mapping-leak:grid".encode("utf-16"), "save the suppression file as UTF-8"),
    pytest.param("#" * (2 << 20), "over 1 MiB", id="huge"),
])
def test_a_bad_file_is_refused_with_its_line(leaky_trace, content, words):
    result = offtrace("report", "--suppress", written(content), leaky_trace, status=2)
    assert words in result.stderr and not result.stdout


def test_a_missing_file_is_named(leaky_trace):
    assert "absent.supp" in offtrace("report", "--suppress", "absent.supp", leaky_trace,
                                     status=2).stderr


def test_notes_do_not_fire_the_exit_code(clean_trace):
    report = read_report(clean_trace, "--error-exitcode", 9)
    report.assert_clean()
    assert report["findings"]


def test_the_text_counts_what_it_suppressed(leaky_trace):
    text = offtrace("report", "--suppress", written("mapping-leak:grid"), leaky_trace).stdout
    assert "; 1 suppressed" in text.splitlines()[-1] and "mapping-leak" not in text
